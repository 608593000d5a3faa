#include "core/ptx/index_pattern.h"

#include "core/base/text.h"

#include <algorithm>
#include <unordered_map>

namespace kp {
namespace {

enum class Origin {
    Unknown,
    Constant,
    Parameter,
    BlockSize,
    Thread, ///< threadIdx.
    Block,  ///< blockIdx, perhaps times blockDim.
    Index,  ///< Made from a block index and something else: a place in the data.
};

/// A register's contents, as `factor` times something, plus terms that are not followed.
struct Value {
    Origin origin = Origin::Unknown;
    std::uint64_t factor = 1;
    std::size_t which = 0; ///< The parameter, or the axis.
    bool hasBlockSize = false;
    bool isPerBlock = false; ///< Of an Index: all threads of a block have the same, so the factor is no stride.
};

constexpr std::uint64_t largestFactor = 1U << 20U;

class PatternReader {
public:
    explicit PatternReader(std::size_t parameterCount) { m_pattern.bytesPerIndex.resize(parameterCount); }

    /// NVRTC writes one instruction on a line: "mad.lo.s32 %r1, %r3, %r4, %r5;".
    void read(std::string_view line) {
        const std::vector<std::string_view> words = wordsOf(line);
        if (words.size() < 3)
            return;
        const std::string_view opcode = words[0].substr(0, words[0].find('.'));
        const auto operand = [&](std::size_t position) {
            return position < words.size() ? valueOf(words[position]) : Value();
        };
        Value result;
        if (opcode == "mov" || opcode == "cvt" || opcode == "cvta")
            result = operand(2);
        else if (words[0].starts_with("ld.param."))
            result = parameterOf(words[2]);
        else if (opcode == "shl" && operand(3).origin == Origin::Constant && operand(3).factor < 20)
            result = multiply(operand(2), {Origin::Constant, 1ULL << operand(3).factor});
        else if (opcode == "mul")
            result = multiply(operand(2), operand(3));
        else if (opcode == "mad")
            result = add(multiply(operand(2), operand(3)), operand(4));
        else if (opcode == "add" || opcode == "or")
            result = add(operand(2), operand(3));
        else if (opcode == "setp")
            compare(operand(2), operand(3));
        m_registers[words[1]] = result;
    }

    IndexPattern pattern() const { return m_pattern; }

private:
    static std::vector<std::string_view> wordsOf(std::string_view line) {
        constexpr std::string_view separators = " \t,;[]";
        std::vector<std::string_view> words;
        for (auto start = line.find_first_not_of(separators); start != std::string_view::npos;) {
            const auto end = line.find_first_of(separators, start);
            words.push_back(line.substr(start, end - start));
            start = line.find_first_not_of(separators, end);
        }
        return words;
    }

    Value parameterOf(std::string_view name) const {
        const auto number = contains(name, "_param_") ? parseUnsigned(name.substr(name.rfind('_') + 1)) : std::nullopt;
        return number && *number < m_pattern.bytesPerIndex.size() ? Value{Origin::Parameter, 1, *number} : Value();
    }

    Value valueOf(std::string_view word) const {
        if (const auto number = parseUnsigned(word))
            return *number <= largestFactor ? Value{Origin::Constant, *number} : Value();
        const auto axis = std::string_view("xyz").find(word.back());
        for (const auto& [name, origin] :
             {std::pair{"%tid.", Origin::Thread}, {"%ctaid.", Origin::Block}, {"%ntid.", Origin::BlockSize}}) {
            if (word.starts_with(name) && axis != std::string_view::npos)
                return {origin, 1, axis};
        }
        const auto known = m_registers.find(word);
        return known == m_registers.end() ? Value() : known->second;
    }

    Value multiply(Value left, Value right) {
        if (left.origin < right.origin)
            std::swap(left, right);
        const std::uint64_t factor = left.factor * right.factor;
        if (factor == 0 || factor > largestFactor)
            return {};
        if (right.origin == Origin::Constant)
            return {left.origin, factor, left.which, left.hasBlockSize, left.isPerBlock};
        if (left.origin == Origin::Block && right.origin == Origin::BlockSize)
            return {Origin::Block, factor, left.which, true};
        if (left.origin < Origin::Block || right.origin != Origin::Parameter)
            return {};
        const bool isBlockAlone = left.origin == Origin::Block && !left.hasBlockSize;
        if (m_pattern.rows == RowOwner::None) {
            m_pattern.rows = isBlockAlone ? RowOwner::Block : RowOwner::Thread;
            m_pattern.rowParameter = right.which;
        }
        return {.origin = Origin::Index, .factor = right.factor, .isPerBlock = isBlockAlone || left.isPerBlock};
    }

    Value add(Value left, Value right) {
        if (left.origin < right.origin)
            std::swap(left, right);
        if (left.origin == Origin::Block && right.origin == Origin::Thread && left.factor % right.factor == 0) {
            BlockSpan& span = m_pattern.blockSpans.at(left.which);
            if (span.count == 0)
                span = {static_cast<std::uint32_t>(left.factor / right.factor), left.hasBlockSize};
            return {Origin::Index, right.factor};
        }
        if (right.isPerBlock)
            std::swap(left, right);
        if (left.isPerBlock) {
            const bool isPerThread =
                right.origin == Origin::Thread || (right.origin == Origin::Index && !right.isPerBlock);
            return isPerThread || right.origin == Origin::Unknown ? Value{Origin::Index, right.factor} : left;
        }
        if (left.origin == Origin::Index && right.origin == Origin::Parameter) { // Where it is a pointer, an address.
            std::uint32_t& bytes = m_pattern.bytesPerIndex.at(right.which);
            bytes = std::max(bytes, static_cast<std::uint32_t>(left.factor));
        }
        if (right.origin == Origin::Index && std::min(left.factor, right.factor) == 1 && m_pattern.rowLength == 0)
            m_pattern.rowLength = static_cast<std::uint32_t>(std::max(left.factor, right.factor));
        if (left.origin == Origin::Index)
            return {Origin::Index, right.origin == Origin::Index ? std::min(left.factor, right.factor) : left.factor};
        return right.origin == Origin::Constant && left.origin != Origin::Constant ? left : Value();
    }

    void compare(const Value& left, const Value& right) {
        const auto [lower, higher] = std::minmax(left.origin, right.origin);
        if (higher == Origin::Index && lower == Origin::Parameter && !std::exchange(m_hasSeenBound, true))
            m_pattern.boundStep = static_cast<std::uint32_t>(left.origin == Origin::Index ? left.factor : right.factor);
    }

    std::unordered_map<std::string_view, Value> m_registers;
    IndexPattern m_pattern;
    bool m_hasSeenBound = false;
};

} // namespace

IndexPattern readIndexPattern(std::string_view body, std::size_t parameterCount) {
    PatternReader reader(parameterCount);
    for (const std::string_view line : splitLines(body))
        reader.read(line);
    return reader.pattern();
}

} // namespace kp
