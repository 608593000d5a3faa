#include "core/data/buffer_layout.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace kp {
namespace {

constexpr std::uint64_t runLength = 8;
constexpr std::uint64_t widestMatrix = 16'384;

std::uint64_t evaluateIndex(std::string_view text, std::uint64_t size) {
    const auto noNames = [](const std::string& /*name*/) { return std::optional<Number>(); };
    const auto index = Expression(text).evaluate(noNames).toWhole();
    if (!index || *index < 0 || *index >= size)
        throw badInput("{} is not an index below {}.", quote(text), groupDigits(size));
    return static_cast<std::uint64_t>(*index);
}

} // namespace

BufferLayout::BufferLayout(const BufferSpec& buffer)
    : m_shape(buffer.shape), m_lanes(buffer.element.lanes), m_count(m_lanes.empty() ? 0 : buffer.elementCount()) {
    if (m_lanes.size() > 1) {
        m_form = Form::Lanes;
    } else if (m_shape.size() > 1 && m_shape.back() <= widestMatrix) {
        m_form = Form::Matrix;
        m_elementsPerRow = std::max<std::uint64_t>(1, m_shape.back());
    } else {
        m_elementsPerRow = std::clamp<std::uint64_t>(m_count, 1, runLength);
    }
}

int BufferLayout::columns() const {
    if (m_count == 0)
        return 0;
    return static_cast<int>(m_form == Form::Lanes ? m_lanes.size() : m_elementsPerRow);
}

std::string BufferLayout::rowName(std::uint64_t row) const {
    const std::string indices = indicesOf(row * m_elementsPerRow);
    return m_form == Form::Matrix ? indices.substr(0, indices.rfind(',')) : indices;
}

std::string BufferLayout::columnName(int column) const {
    if (m_form == Form::Lanes)
        return m_lanes.at(static_cast<std::size_t>(column)).name;
    return (m_form == Form::Run ? "+" : "") + std::to_string(column);
}

std::optional<ElementLane> BufferLayout::at(TableCell cell) const {
    const auto column = static_cast<std::size_t>(cell.column);
    const ElementLane place =
        m_form == Form::Lanes ? ElementLane{cell.row, column} : ElementLane{cell.row * m_elementsPerRow + column, 0};
    return place.element < m_count ? std::optional(place) : std::nullopt;
}

TableCell BufferLayout::cellOf(std::uint64_t element) const {
    return {element / m_elementsPerRow, static_cast<int>(element % m_elementsPerRow)};
}

std::string BufferLayout::indicesOf(std::uint64_t element) const {
    std::vector<std::string> indices(m_shape.size());
    for (std::size_t axis = m_shape.size(); axis-- > 0;) {
        const std::uint64_t size = std::max<std::uint64_t>(1, m_shape[axis]);
        indices[axis] = std::to_string(element % size);
        element /= size;
    }
    return join(indices, ", ");
}

std::uint64_t BufferLayout::parseIndex(std::string_view text) const {
    const std::vector<std::string_view> parts = splitList(text);
    if (parts.size() == 1)
        return evaluateIndex(parts.front(), m_count);
    if (parts.size() != m_shape.size())
        throw badInput("Write one index, or one for each of the buffer's {}.", counted(m_shape.size(), "dimension"));
    std::uint64_t element = 0;
    for (std::size_t axis = 0; axis < parts.size(); ++axis)
        element = element * m_shape[axis] + evaluateIndex(parts[axis], m_shape[axis]);
    return element;
}

} // namespace kp
