// Counting triangles by the marks that each format puts before them. assimp.h says why.
#include "import/assimp/assimp.h"

#include "base/memory.h"
#include "platform/input_limits.h"
#include "platform/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// A mark that begins in one piece is read on into the next, but no further than the reach.
enum { PIECE_BYTES = 1 << 17, REACH_BYTES = 1 << 12, STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

#define EACH_BYTE UINT64_C(0x0101010101010101)
#define MOST_AT_ONE_MARK (UINT64_C(1) << 33) // past every limit, and too little for a sum to overflow

// What the bytes from *at add to the count. It may move *at on. The byte before can be read, and eight zeros
// lie at `end`.
typedef uint64_t MarkCount(const char **at, const char *end);

static bool skip(const char **at, const char *word) {
    size_t length = strlen(word);
    bool found = strncmp(*at, word, length) == 0;
    *at += found ? length : 0;
    return found;
}

static uint64_t decimal_at(const char *at) {
    return *at >= '0' && *at <= '9' ? strtoull(at, NULL, 10) : 0;
}

// The top bit of each of the word's bytes that is below `bound`.
static uint64_t bytes_below(uint64_t word, uint8_t bound) {
    return ~(((word | 0x80 * EACH_BYTE) - bound * EACH_BYTE) | word) & 0x80 * EACH_BYTE;
}

// A polygon has two triangles fewer than corners. It reads eight bytes at a time, as there may be gigabytes
// of these lines, and stops at a line's end, a comment or a tab.
static uint64_t obj_count(const char **at, const char *end) {
    (void)end;
    if (((*at)[-1] != '\n' && (*at)[-1] != '\r') || (*at)[1] != ' ')
        return 0;
    uint64_t corners = 0, spaces = 0, stops = 0, word;
    const char *next = *at;
    for (; !stops; next += sizeof word) {
        memcpy(&word, next, sizeof word);
        uint64_t carried = spaces >> 56;
        spaces = bytes_below(word, ' ' + 1) & ~bytes_below(word, ' ');
        stops = bytes_below(word, '#' + 1) & ~spaces;
        uint64_t starts = (spaces << 8 | carried) & ~spaces & ((stops & -stops) - 1);
        corners += (starts >> 7) * EACH_BYTE >> 56;
    }
    *at = next - sizeof word + __builtin_ctzll(stops) / 8;
    *at += **at == '\n';
    return MAX(corners, 2) - 2;
}

static uint64_t ply_count(const char **at, const char *end) {
    (void)end;
    return skip(at, "\nelement face ") ? decimal_at(*at) : 0;
}

static uint64_t stl_count(const char **at, const char *end) {
    (void)end;
    return (*at)[-1] == 'n' && skip(at, "dfacet");
}

// An array of polygons' corners, as text or in binary.
static uint64_t fbx_count(const char **at, const char *end) {
    if (!skip(at, "PolygonVertexIndex"))
        return 0;
    if (skip(at, ": *"))
        return decimal_at(*at) / 3;
    return skip(at, "i") && end - *at >= 4 ? little_endian_at(*at, 4) / 3 : 0;
}

static uint64_t dae_count(const char **at, const char *end) {
    (void)end;
    if (!skip(at, "<triangles ") && !skip(at, "<polylist "))
        return 0;
    for (; **at && **at != '>' && **at != '<'; ++*at)
        if (skip(at, "count=\""))
            return decimal_at(*at);
    return 0;
}

// Not triangles, but the unpacked bytes of an entry of the ZIP directory (APPNOTE 4.3.12 and 4.5.3). That
// another record follows tells it from chance bytes.
static uint64_t zip_count(const char **at, const char *end) {
    enum { FIXED_BYTES = 46, ZIP64_FIELD = 1 };
    const char *entry = *at;
    size_t room = (size_t)(end - entry);
    if (room < FIXED_BYTES || !skip(at, "PK\1\2"))
        return 0;
    size_t field = FIXED_BYTES + little_endian_at(entry + 28, 2),
           fields_end = field + little_endian_at(entry + 30, 2);
    size_t next = fields_end + little_endian_at(entry + 32, 2);
    if (next > room || strncmp(entry + next, "PK", 2) != 0)
        return 0;
    uint64_t size = little_endian_at(entry + 24, 4);
    if (size < UINT32_MAX)
        return size;
    for (; field + 12 <= fields_end; field += 4 + little_endian_at(entry + field + 2, 2))
        if (little_endian_at(entry + field, 2) == ZIP64_FIELD)
            return little_endian_at(entry + field + 4, 8);
    return size;
}

static const struct {
    char first; // of the mark
    MarkCount *count;
} RULES[FORMAT_COUNT] = {
    [FORMAT_OBJ] = {'f', obj_count}, [FORMAT_PLY] = {'\n', ply_count}, [FORMAT_STL] = {'d', stl_count},
    [FORMAT_FBX] = {'P', fbx_count}, [FORMAT_DAE] = {'<', dae_count},  [FORMAT_3MF] = {'P', zip_count},
};

typedef struct Census {
    const Source *file;
    AssimpFormat format;
    _Atomic uint64_t total;
} Census;

// A piece that cannot be read counts as empty; Assimp's own reading will report that.
static void piece_count(void *context, size_t piece) {
    Census *census = context;
    uint64_t offset = (uint64_t)piece * PIECE_BYTES;
    size_t size = MIN(census->file->size - offset, PIECE_BYTES + REACH_BYTES), back = offset > 0;
    Error unused;
    char *bytes = memory_resize(NULL, 1 + size + 8, 1, &unused);
    if (!bytes)
        return;
    char *text = bytes + 1;
    bytes[0] = '\n';
    memset(text + size, 0, 8);
    if (!source_read(census->file, offset - back, size + back, text - back, &unused))
        size = 0;
    uint64_t total = 0;
    const char *stop = text + MIN(size, PIECE_BYTES);
    char first = RULES[census->format].first;
    for (const char *at = text, *mark;
         at < stop && (mark = *at == first ? at : memchr(at, first, (size_t)(stop - at)));) {
        at = mark;
        uint64_t count = RULES[census->format].count(&at, text + size);
        total += MIN(count, MOST_AT_ONE_MARK);
        at += at == mark;
    }
    census->total += total;
    free(bytes);
}

uint32_t stl_binary_count(const uint8_t *start, uint64_t file_size) {
    uint64_t count = file_size >= STL_HEADER_BYTES ? little_endian_at(start + STL_HEADER_BYTES - 4, 4) : 0;
    return file_size == STL_HEADER_BYTES + STL_TRIANGLE_BYTES * count ? (uint32_t)count : 0;
}

bool assimp_count(const Source *file, const SceneFormat *format, uint64_t *triangles, Error *error) {
    AssimpFormat dialect = format->dialect;
    uint8_t start[STL_HEADER_BYTES];
    if (!limit_check(file->size, LIMIT_ASSIMP_FILE_BYTES, "bytes in one file of this format", error) ||
        !source_read(file, 0, MIN(sizeof start, file->size), start, error))
        return false;
    if (dialect == FORMAT_STL && (*triangles = stl_binary_count(start, file->size)))
        return true;
    Census census = {file, dialect, 0};
    parallel_for(dialect == FORMAT_PLY ? 1 : (file->size + PIECE_BYTES - 1) / PIECE_BYTES, piece_count,
                 &census);
    *triangles = dialect == FORMAT_3MF ? 0 : census.total;
    return dialect != FORMAT_3MF ||
           limit_check(census.total, LIMIT_ASSIMP_FILE_BYTES, "bytes once unpacked", error);
}
