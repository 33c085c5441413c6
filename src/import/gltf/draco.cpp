// The adapter to Draco, which has no C API.
extern "C" {
#include "import/gltf/draco.h"

#include "base/memory.h"
}

#include <draco/compression/decode.h>

#include <memory>
#include <stdexcept>

namespace {

struct Decoded : DracoMesh {
    draco::Mesh mesh;
};

} // namespace

DracoMesh *draco_decode(const uint8_t *data, size_t size, Error *error) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto decoded = std::make_unique<Decoded>();
        draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh);
        if (!status.ok())
            throw std::runtime_error(status.error_msg());
        decoded->vertex_count = decoded->mesh.num_points();
        decoded->triangle_count = decoded->mesh.num_faces();
        return decoded.release();
    } catch (const std::exception &exception) {
        error_set(error, "%s", exception.what());
        return nullptr;
    }
}

uint32_t *draco_indices(const DracoMesh *mesh, Error *error) {
    auto *indices = static_cast<uint32_t *>(memory_new(mesh->triangle_count, 3 * sizeof(uint32_t), error));
    for (size_t i = 0; indices && i < 3 * size_t(mesh->triangle_count); i++)
        indices[i] =
            static_cast<const Decoded *>(mesh)->mesh.face(draco::FaceIndex(uint32_t(i / 3)))[i % 3].value();
    return indices;
}

float *draco_attribute(DracoMesh *mesh, uint64_t id, uint32_t width, bool normalized, Error *error) {
    draco::Mesh &source = static_cast<Decoded *>(mesh)->mesh;
    int index = id < UINT32_MAX ? source.GetAttributeIdByUniqueId(uint32_t(id)) : -1;
    draco::PointAttribute *attribute = index < 0 ? nullptr : source.attribute(index);
    if (!attribute || !attribute->buffer() ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh->vertex_count)) {
        error_set(error, "KHR_draco_mesh_compression: the stream lacks this attribute");
        return nullptr;
    }
    attribute->set_normalized(normalized);
    auto *values = static_cast<float *>(memory_new(mesh->vertex_count, width * sizeof(float), error));
    for (uint32_t v = 0; values && v < mesh->vertex_count; v++) {
        float *value = values + size_t(v) * width;
        draco::AttributeValueIndex at = attribute->mapped_index(draco::PointIndex(v));
        if (at.value() < attribute->size())
            attribute->ConvertValue(at, int8_t(width), value);
        if (width == 4 && attribute->num_components() < 4)
            value[3] = 1;
    }
    return values;
}

void draco_free(DracoMesh *mesh) {
    delete static_cast<Decoded *>(mesh);
}
