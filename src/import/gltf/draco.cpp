// The adapter to Draco, which has no C API. Only the worker links it.
extern "C" {
#include "import/gltf/draco.h"
}

#include <draco/compression/decode.h>

#include <stdexcept>
#include <vector>

namespace {

void indices_write(const draco::Mesh &mesh, FILE *output) {
    std::vector<uint32_t> numbers = {mesh.num_points(), mesh.num_faces()};
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh.face(face))
            numbers.push_back(corner.value());
    fwrite(numbers.data(), sizeof(uint32_t), numbers.size(), output);
}

void attribute_write(draco::Mesh &mesh, const DracoAttribute &wanted, FILE *output) {
    int index = mesh.GetAttributeIdByUniqueId(wanted.id);
    if (index < 0)
        throw std::runtime_error("the stream lacks one of the primitive's attributes");
    draco::PointAttribute *attribute = mesh.attribute(index);
    attribute->set_normalized(wanted.normalized != 0);
    std::vector<float> values(size_t(mesh.num_points()) * wanted.width);
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point)
        attribute->ConvertValue(attribute->mapped_index(point), int8_t(wanted.width),
                                &values[size_t(point.value()) * wanted.width]);
    fwrite(values.data(), sizeof(float), values.size(), output);
}

void mesh_write(const uint8_t *data, size_t size, const DracoWanted &wanted, FILE *output) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    draco::Mesh mesh;
    draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    if (!status.ok())
        throw std::runtime_error(status.error_msg());
    indices_write(mesh, output);
    for (size_t i = 0; i < wanted.count; i++)
        attribute_write(mesh, wanted.attributes[i], output);
}

} // namespace

bool draco_serve(Wire *request, FILE *reply, Error *error) {
    try {
        while (request->size) {
            DracoWanted wanted = {};
            const uint8_t *data = nullptr;
            uint64_t size = 0;
            WIRE(request, wanted);
            wire_view(request, &data, &size);
            if (request->failed)
                return false;
            mesh_write(data, size, wanted, reply);
        }
        return true;
    } catch (const std::exception &exception) {
        return FAIL(error, "the stream is broken: %s", exception.what());
    }
}
