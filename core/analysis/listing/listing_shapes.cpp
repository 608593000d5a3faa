#include "core/analysis/listing/listing_shapes.h"

#include "core/base/text.h"
#include "core/binary/demangle.h"

#include <algorithm>
#include <unordered_map>

namespace kp {
namespace {

constexpr int unknown = -1;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
    hash = (hash ^ more) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29U);
}

std::uint64_t hashOf(std::string_view text) {
    return std::hash<std::string_view>()(text);
}

bool isWordCharacter(char character) {
    return isIdentifierCharacter(character) || character == '%';
}

std::string_view withoutNumber(std::string_view word) {
    return word.substr(0, word.find_last_not_of("0123456789") + 1);
}

bool hasAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(text, part); });
}

/// SASS's predicates are left out, since an instruction can write one in the place of any operand.
bool isFollowedRegister(std::string_view stem) {
    return isAmong(stem, {"%r", "%rd", "%rs", "%rq", "%f", "%fd", "%p", "%h", "%hh", "R", "UR"});
}

/// Labels, and whatever else the compilers number as they go.
bool isNumbered(std::string_view stem) {
    return stem.starts_with("L__") || isAmong(stem, {"P", "UP", "B", "SB", "L", "BB", "__local_depot", "prototype_",
                                                     "__unnamed_", "param", "retval"});
}

class Shaper {
public:
    explicit Shaper(const Listing& listing) : m_listing(listing), m_shapes(listing.lines.size()) {}

    std::vector<LineShape> run() {
        for (const ListingPart& part : m_listing.parts) {
            forgetWriters();
            for (std::size_t line = part.first; line < part.end; ++line)
                shape(static_cast<int>(line));
        }
        return std::move(m_shapes);
    }

private:
    bool isSass() const { return m_listing.language == AssemblyLanguage::Sass; }

    void shape(int index) {
        const ListingLine& line = m_listing.lines[index];
        LineShape& shape = m_shapes[index];
        m_registers.clear();
        std::string_view text = line.text;
        if (line.endsInAddress)
            text = text.substr(0, text.rfind(','));
        shape.value = shape.text = hashOfText(text);
        shape.operation = static_cast<std::uint64_t>(line.kind);
        if (line.kind == LineKind::Instruction)
            followRegisters(index, splitInstruction(text));
        else if (isSass()) // Past a label, a machine register may hold what another path left in it.
            forgetWriters();
    }

    /// Also gathers the registers.
    std::uint64_t hashOfText(std::string_view text) {
        std::uint64_t hash = 0;
        for (char before = ' '; !text.empty();) {
            const auto length = std::find_if_not(text.begin(), text.end(), isWordCharacter) - text.begin();
            std::string_view piece = text.substr(0, std::max<std::size_t>(length, 1));
            if (text.starts_with(".reuse"))
                piece = text.substr(0, std::string_view(".reuse").size());
            else if (length > 0)
                hash = mixed(hash, hashOfWord(piece, before));
            else if (piece != " " && piece != "$")
                hash = mixed(hash, hashOf(piece));
            before = piece.back();
            text.remove_prefix(piece.size());
        }
        return hash;
    }

    std::uint64_t hashOfWord(std::string_view word, char before) {
        const std::string_view stem = withoutNumber(word);
        if (stem.size() < word.size() && isFollowedRegister(stem)) {
            m_registers.push_back(word);
            return hashOf(stem);
        }
        if (word.starts_with("_Z")) {
            const auto [entry, isNew] = m_symbols.try_emplace(word);
            if (isNew)
                entry->second = hashOf(lastingName(word));
            return entry->second;
        }
        if (before == '$' &&
            (stem.empty() || word == "str" || word.starts_with("L__") || word.starts_with("__internal_")))
            return 0;
        const bool isModifier = before == '.' && !(isSass() && stem == "L");
        return hashOf(!isModifier && isNumbered(stem) ? stem : word);
    }

    void followRegisters(int index, const InstructionText& instruction) {
        LineShape& shape = m_shapes[index];
        shape.operation = hashOf(instruction.opcode.substr(0, instruction.opcode.find('.')));
        const std::string_view written = destinationOf(instruction);
        const auto isWritten = [&](std::string_view name) {
            return name.data() >= written.data() && name.data() < written.data() + written.size();
        };
        for (const std::string_view name : m_registers) {
            if (isWritten(name))
                continue;
            const auto writer = m_writers.find(std::string(name));
            const int input = shape.inputs.emplace_back(writer != m_writers.end() ? writer->second : unknown);
            shape.value = mixed(shape.value, input == unknown ? 0 : m_shapes[input].value);
        }
        if (isSass() &&
            hasAny(instruction.opcode, {"CALL", "MMA.", "LDSM", "LDT", "TEX", "TLD", "TXD", "SULD", ".256"}))
            forgetWriters();
        for (const std::string_view name : m_registers) {
            if (isWritten(name))
                noteWrite(name, index, instruction.opcode);
        }
    }

    /// The first operand, unless it is an address; in SASS also the register after a predicate that comes first.
    std::string_view destinationOf(const InstructionText& instruction) const {
        const std::string_view operands = instruction.operands;
        std::size_t end = operands.find(operands.starts_with('{') ? '}' : ',');
        if (isSass() && (operands.starts_with('P') || operands.starts_with("UP")) && end != std::string_view::npos &&
            !hasAny(instruction.opcode, {"SETP", "FCHK", "R2P"}))
            end = operands.find(',', end + 1);
        const std::string_view first = operands.substr(0, end);
        return contains(first, "[") ? operands.substr(0, 0) : first;
    }

    /// SASS names only the first register of a wide result.
    void noteWrite(std::string_view name, int index, std::string_view opcode) {
        m_writers[std::string(name)] = index;
        if (!isSass())
            return;
        const bool mayBePair = opcode.starts_with('D') ||
                               hasAny(opcode, {"64", "WIDE", "CS2", "LEPC", "F32x2", "FFMA2", "FADD2", "FMUL2"});
        const std::uint64_t width = contains(opcode, "128") ? 4 : mayBePair ? 2 : 1;
        const std::string stem(withoutNumber(name));
        const std::uint64_t number = parseUnsigned(name.substr(stem.size())).value_or(0);
        for (std::uint64_t next = 1; next < width; ++next)
            m_writers.erase(stem + std::to_string(number + next));
    }

    /// Not clear(), which costs as much as the most that the map ever held.
    void forgetWriters() { m_writers = std::unordered_map<std::string, int>(); }

    const Listing& m_listing;
    std::vector<LineShape> m_shapes;
    std::vector<std::string_view> m_registers; ///< Of the current line.
    std::unordered_map<std::string, int> m_writers;
    std::unordered_map<std::string_view, std::uint64_t> m_symbols;
};

} // namespace

std::vector<LineShape> shapesOf(const Listing& listing) {
    return Shaper(listing).run();
}

std::string lastingName(std::string_view symbol) {
    std::string name;
    int depth = 0;
    for (const char character : demangle(std::string(symbol))) {
        depth += static_cast<int>(character == '(');
        if (depth == 0)
            name += character;
        depth -= static_cast<int>(character == ')');
    }
    if (const std::size_t end = name.find("::"); name.starts_with("_INTERNAL_") && end != std::string::npos)
        name.erase(0, end + 2);
    return name;
}

} // namespace kp
