#pragma once

#include "core/data/buffer_spec.h"

namespace kp {

struct TableCell {
    std::uint64_t row = 0;
    int column = 0;
};

struct ElementLane {
    std::uint64_t element = 0;
    std::size_t lane = 0;
};

/// How a buffer is laid out as a table. A matrix of scalars keeps its shape, other scalars run eight to a row, and
/// an element with several lanes has a row to itself.
class BufferLayout {
public:
    BufferLayout() = default;
    explicit BufferLayout(const BufferSpec& buffer);

    std::uint64_t rows() const { return (m_count + m_elementsPerRow - 1) / m_elementsPerRow; }
    int columns() const;
    std::string rowName(std::uint64_t row) const;
    std::string columnName(int column) const;

    /// Nothing for the cells after the last element.
    std::optional<ElementLane> at(TableCell cell) const;
    TableCell cellOf(std::uint64_t element) const;
    /// "3, 17".
    std::string indicesOf(std::uint64_t element) const;
    /// Reads a flat index, or one for each dimension; each may be an expression. Throws Error.
    std::uint64_t parseIndex(std::string_view text) const;

    bool operator==(const BufferLayout&) const = default;

private:
    enum class Form { Run, Matrix, Lanes };

    Form m_form = Form::Run;
    std::vector<std::uint64_t> m_shape;
    std::vector<Lane> m_lanes;
    std::uint64_t m_count = 0;
    std::uint64_t m_elementsPerRow = 1;
};

} // namespace kp
