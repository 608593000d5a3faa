#include "core/data/buffer_spec.h"

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp {

std::uint64_t BufferSpec::elementCount() const {
    std::uint64_t count = 1;
    for (const std::uint64_t extent : shape)
        count *= extent;
    return count;
}

std::string BufferSpec::description() const {
    return fmt::format("{}[{}]", element.name, fmt::join(shape, ", "));
}

std::string BufferSpec::placeOf(std::uint64_t elementIndex, std::size_t lane) const {
    const std::string& field = element.lanes.at(lane).name;
    return fmt::format("{}[{}]{}{}", name, fmt::join(indicesOf(elementIndex, shape), ", "),
                       field.empty() || field.starts_with('[') ? "" : ".", field);
}

bool BufferSpec::isLaidOutLike(const BufferSpec& other) const {
    return element.size == other.element.size && element.lanes == other.element.lanes &&
           elementCount() == other.elementCount();
}

std::vector<std::uint64_t> indicesOf(std::uint64_t element, std::span<const std::uint64_t> shape) {
    std::vector<std::uint64_t> indices(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        const std::uint64_t size = std::max<std::uint64_t>(1, shape[axis]);
        indices[axis] = element % size;
        element /= size;
    }
    return indices;
}

void writeValue(CborWriter& writer, const DataLink& value) {
    writer.text(value.id);
}

void readValue(CborReader& reader, DataLink& value) {
    value.id = reader.text();
}

std::size_t findBuffer(std::span<const BufferSpec> buffers, std::string_view name) {
    std::vector<std::string> names;
    for (const BufferSpec& buffer : buffers) {
        if (buffer.name == name)
            return names.size();
        names.push_back(buffer.name);
    }
    throw badInput("There is no buffer {}. The buffers are: {}.", quote(name),
                   names.empty() ? "none" : join(names, ", "));
}

} // namespace kp
