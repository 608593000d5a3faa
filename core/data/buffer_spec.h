#pragma once

#include "core/base/bytes.h"
#include "core/base/members.h"
#include "core/data/element_type.h"
#include "core/expr/expression.h"

namespace kp {

enum class Fill {
    Constant, ///< Every scalar is `first`.
    Range,    ///< Scalar i is `first + i * second`.
    Uniform,  ///< In [0, 1).
    Normal,
    Integers, ///< From `first` up to, but without, `second`.
    Values,   ///< `values`, for one scalar after another.
    Formula,
    Data,
    Initial, ///< What the source gives a variable.
};

constexpr auto enumNames(Fill /*tag*/) {
    using enum Fill;
    return EnumNames<Fill, 9>{{{Constant, "constant"},
                               {Range, "range"},
                               {Uniform, "uniform"},
                               {Normal, "normal"},
                               {Integers, "integers"},
                               {Values, "values"},
                               {Formula, "formula"},
                               {Data, "data"},
                               {Initial, "initial"}}};
}

struct Binding {
    std::string name;
    Number value;

    bool operator==(const Binding&) const = default;
};
KP_MEMBERS(Binding, name, value)

/// An element as a function of its indices, with the value of every other name that it uses.
struct FormulaSpec {
    std::vector<std::string> texts;      ///< One for all lanes, or one for each.
    std::vector<std::string> indexNames; ///< One for each axis.
    std::vector<Binding> bindings;
    std::vector<std::string> buffers; ///< Those that it subscripts. Only an expected result has any.

    bool operator==(const FormulaSpec&) const = default;
};
KP_MEMBERS(FormulaSpec, texts, indexNames, bindings, buffers)

/// Fills `target` with whole elements, from element `first` on. Throws Error.
using ElementSource = std::function<void(std::uint64_t first, std::span<std::uint8_t> target)>;

/// Contents that come from a file. Only the id travels with a plan: a worker asks its client for the elements.
struct DataLink {
    std::string id; ///< Links with one id have the same contents.
    ElementSource read;
    std::vector<std::string> notes; ///< What the user should know of how the file was read.

    bool operator==(const DataLink& other) const { return id == other.id; }
};

void writeValue(CborWriter& writer, const DataLink& value);
void readValue(CborReader& reader, DataLink& value);

/// All that it takes to make a buffer's contents, on any machine.
struct BufferSpec {
    std::string name;
    ElementType element;
    std::vector<std::uint64_t> shape; ///< Row-major.
    Fill fill = Fill::Constant;
    Number first;
    Number second;
    std::uint64_t seed = 0;
    std::vector<Number> values;
    FormulaSpec formula;
    DataLink data;
    std::string symbol; ///< Set where it is the module's __device__ or __constant__ variable.
    /// Where the pointers in the buffers' contents take this one to start; 0 where none points to it.
    std::uint64_t storedAddress = 0;
    bool holdsPointers = false; ///< They are moved to wherever a device places the buffers.

    std::uint64_t elementCount() const;
    std::uint64_t bytes() const { return elementCount() * element.size; }
    /// "float[512, 512]".
    std::string description() const;
    /// "c[3, 17].x".
    std::string placeOf(std::uint64_t elementIndex, std::size_t lane = 0) const;
    /// Whether it has the other's lanes and as many elements, whatever their shapes.
    bool isLaidOutLike(const BufferSpec& other) const;
    bool operator==(const BufferSpec&) const = default;
};
KP_MEMBERS(BufferSpec, name, element, shape, fill, first, second, seed, values, formula, data, symbol, storedAddress,
           holdsPointers)

/// The index of the buffer, or Error listing the names.
std::size_t findBuffer(std::span<const BufferSpec> buffers, std::string_view name);

/// Of a flat, row-major index: one for each axis.
std::vector<std::uint64_t> indicesOf(std::uint64_t element, std::span<const std::uint64_t> shape);

} // namespace kp
