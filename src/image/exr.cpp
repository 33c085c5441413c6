// The adapter to OpenEXR, whose C core cannot decode DWA before version 3.2.
extern "C" {
#include "image/exr.h"

#include "base/input_limits.h"
#include "base/parallel.h"
}

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStringAttribute.h>
#include <ImfThreading.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <sys/stat.h>
#include <vector>

namespace {

// Remembers the first failure, because OutputFile's destructor swallows exceptions.
class StdioOutput : public Imf::OStream {
  public:
    explicit StdioOutput(FILE *file) : Imf::OStream(""), stream(file) {
    }
    void write(const char bytes[], int count) override {
        check(fwrite(bytes, 1, size_t(count), stream) == size_t(count));
    }
    uint64_t tellp() override {
        return uint64_t(ftello(stream));
    }
    void seekp(uint64_t position) override {
        check(fseeko(stream, off_t(position), SEEK_SET) == 0);
    }
    int failure = 0;

  private:
    void check(bool ok) {
        if (ok)
            return;
        failure = failure ? failure : errno;
        throw std::runtime_error("write failed");
    }
    FILE *stream;
};

struct OpenFile : ExrReader {
    std::string path;
    std::unique_ptr<Imf::InputFile> input;
    std::vector<const char *> names;
    std::vector<ExrAttribute> texts;
};

void library_start() {
    static std::once_flag once;
    std::call_once(once, [] {
        Imf::setGlobalThreadCount(int(parallel_thread_count()));
        // Opening a file allocates tables in proportion to the sizes that it claims.
        Imf::Header::setMaxImageSize(int(LIMIT_IMAGE_SIDE) * 2, int(LIMIT_IMAGE_SIDE) * 2);
        Imf::Header::setMaxTileSize(4096, 4096);
    });
}

Imf::FrameBuffer frame_buffer(const ExrChannel *channels, size_t count, const Imath::Box2i &window) {
    Imf::FrameBuffer buffer;
    for (const ExrChannel *c = channels; c < channels + count; c++)
        buffer.insert(c->name, Imf::Slice::Make(Imf::FLOAT, c->pixels, window, c->x_stride * sizeof(float),
                                                c->y_stride * sizeof(float)));
    return buffer;
}

void header_read(OpenFile &file) {
    const Imf::Header &header = file.input->header();
    Imath::V2i last = header.dataWindow().size();
    file.width = uint32_t(last.x) + 1;
    file.height = uint32_t(last.y) + 1;
    Error error;
    if (!limit_check_image(file.width, file.height, &error))
        throw std::runtime_error(error.message);
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        file.names.push_back(channel.name());
    for (auto entry = header.begin(); entry != header.end(); ++entry)
        if (const auto *text = dynamic_cast<const Imf::StringAttribute *>(&entry.attribute()))
            file.texts.push_back({entry.name(), text->value().c_str()});
    file.channel_names = file.names.data();
    file.channel_count = file.names.size();
    file.attributes = file.texts.data();
    file.attribute_count = file.texts.size();
}

} // namespace

bool exr_available(Error *) {
    return true;
}

bool exr_write(FILE *stream, const void *picture, Error *error) {
    const auto *source = static_cast<const ExrPicture *>(picture);
    StdioOutput output(stream);
    try {
        library_start();
        Imf::Header header(int(source->width), int(source->height));
        header.compression() = Imf::ZIP_COMPRESSION;
        for (size_t i = 0; i < source->channel_count; i++)
            header.channels().insert(source->channels[i].name, Imf::Channel(Imf::FLOAT));
        for (size_t i = 0; i < source->attribute_count; i++)
            header.insert(source->attributes[i].name, Imf::StringAttribute(source->attributes[i].value));
        Imf::OutputFile file(output, header);
        file.setFrameBuffer(frame_buffer(source->channels, source->channel_count, header.dataWindow()));
        file.writePixels(int(source->height));
    } catch (const std::exception &exception) {
        if (!output.failure)
            return FAIL(error, "%s", exception.what());
    }
    return !output.failure || FAIL(error, "%s", strerror(output.failure));
}

ExrReader *exr_reader_open(const char *path, Error *error) {
    try {
        struct stat status;
        if (stat(path, &status) != 0)
            throw std::runtime_error(strerror(errno));
        if (!S_ISREG(status.st_mode))
            throw std::runtime_error("is not a regular file");
        library_start();
        auto file = std::make_unique<OpenFile>();
        file->path = path;
        file->input = std::make_unique<Imf::InputFile>(path);
        if (!file->input->isComplete())
            throw std::runtime_error("the file is cut short");
        header_read(*file);
        return file.release();
    } catch (const std::exception &exception) {
        error_set(error, "%s: %s", path, exception.what());
        return nullptr;
    }
}

bool exr_reader_read(ExrReader *reader, const ExrChannel *channels, size_t channel_count, Error *error) {
    auto *file = static_cast<OpenFile *>(reader);
    try {
        const Imf::Header &header = file->input->header();
        for (size_t i = 0; i < channel_count; i++)
            if (!header.channels().findChannel(channels[i].name))
                throw std::runtime_error(std::string("has no channel ") + channels[i].name);
        file->input->setFrameBuffer(frame_buffer(channels, channel_count, header.dataWindow()));
        file->input->readPixels(header.dataWindow().min.y, header.dataWindow().max.y);
        return true;
    } catch (const std::exception &exception) {
        return FAIL(error, "%s: %s", file->path.c_str(), exception.what());
    }
}

void exr_reader_close(ExrReader **reader) {
    delete static_cast<OpenFile *>(*reader);
    *reader = nullptr;
}
