#include "compute/compiler_process.h"

#include "base/memory.h"
#include "compute/compile.h"
#include "compute/drivers.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A request is three messages: the device's name, the text and the options. The answer is two: the binary,
// which is empty on failure, and the error. A message is its size and then its bytes.

static pid_t child;
static int channel = -1;
static atomic_bool stopped;
static pthread_mutex_t channel_lock = PTHREAD_MUTEX_INITIALIZER;

static bool transfer(void *data, size_t size, bool sending) {
    for (char *at = data; size;) {
        ssize_t count = sending ? send(channel, at, size, MSG_NOSIGNAL) : recv(channel, at, size, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        at += MAX(count, 0);
        size -= (size_t)MAX(count, 0);
    }
    return true;
}

static bool message_send(const void *data, size_t size) {
    return transfer(&size, sizeof size, true) && transfer((void *)data, size, true);
}

static bool text_send(const char *text) {
    return message_send(text, strlen(text));
}

// Puts a zero after the bytes. The caller frees them, whatever the result.
static bool message_receive(Bytes *message) {
    Error error;
    return transfer(&message->size, sizeof message->size, false) &&
           (message->data = memory_new(message->size + 1, 1, &error)) &&
           transfer(message->data, message->size, false);
}

static void request_build(const char *device_name, const char *text, const char *options, Bytes *binary,
                          Error *error) {
    static Compute *compute; // kept, since a new context loads the compiler's library again
    DeviceList list;
    if (!compute && device_list_create(&list, error)) {
        for (size_t i = 0; i < list.count && !compute; i++)
            if (strcmp(list.devices[i].name, device_name) == 0)
                compute = compute_create(&list.devices[i], NULL, error);
        device_list_free(&list);
    }
    cl_program program = compute ? compile_source(compute, text, options, error) : NULL;
    if (program) {
        compile_export(program, binary, error);
        clReleaseProgram(program);
    }
}

static bool request_serve(void) {
    Bytes name = {0}, text = {0}, options = {0}, binary = {0};
    Error error = {.message = "the compiler process cannot find the device"};
    bool ok = message_receive(&name) && message_receive(&text) && message_receive(&options);
    if (ok)
        request_build((char *)name.data, (char *)text.data, (char *)options.data, &binary, &error);
    ok = ok && message_send(binary.data, binary.size) && text_send(error.message);
    free(name.data);
    free(text.data);
    free(options.data);
    free(binary.data);
    return ok;
}

void compiler_process_start(void) {
    drivers_configure();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return;
    child = fork();
    channel = ends[child == 0];
    close(ends[child != 0]);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    if (child == 0) {
        while (request_serve())
            continue;
        _exit(0);
    }
}

void compiler_process_stop(void) {
    if (child <= 0 || atomic_exchange(&stopped, true))
        return;
    shutdown(channel, SHUT_RDWR);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

CompilerAnswer compiler_process_build(const Device *device, const char *text, const char *options,
                                      Bytes *binary, Error *error) {
    if (child <= 0 || !strstr(device->platform_name, "Portable Computing Language"))
        return COMPILER_ABSENT;
    Bytes reason = {0};
    pthread_mutex_lock(&channel_lock);
    bool answered = text_send(device->name) && text_send(text) && text_send(options) &&
                    message_receive(binary) && message_receive(&reason);
    if (!answered)
        shutdown(channel, SHUT_RDWR); // it is out of step now
    pthread_mutex_unlock(&channel_lock);
    error_set(error, "%s", answered ? (char *)reason.data : "the compiler was stopped");
    free(reason.data);
    if (answered && binary->size)
        return COMPILER_BUILT;
    free(binary->data);
    *binary = (Bytes){0};
    return answered || stopped ? COMPILER_FAILED : COMPILER_ABSENT;
}
