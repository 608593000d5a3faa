#include "core/predict/sass/machine_code.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/elf_file.h"
#include "core/expr/expression.h"

#include <charconv>

namespace kp::sass {

namespace {

using Labels = std::map<std::string, std::int64_t, std::less<>>;

Op opNamed(std::string_view name) {
    using enum Op;
    static const std::vector<std::pair<Op, std::string_view>> families{
        {Nop,
         " NOP NANOSLEEP CCTL ERRBAR CGAERRBAR ENDCOLLECTIVE PREEXIT ACQBULK LEPC UCGABAR_ARV UTMACCTL UTMAPF UBLKPF "},
        {Mov, " MOV "},
        {Sel, " SEL FSEL "},
        {S2r, " S2R S2UR CS2R CS2UR "},
        {R2ur, " R2UR "},
        {P2r, " P2R P2UR "},
        {R2p, " R2P R2UP "},
        {Plop3, " PLOP3 "},
        {Iadd, " IADD IADD3 VIADD "},
        {Imad, " IMAD "},
        {Lea, " LEA "},
        {Lop3, " LOP3 "},
        {Shf, " SHF "},
        {Prmt, " PRMT "},
        {Isetp, " ISETP "},
        {Imnmx, " IMNMX VIMNMX VIMNMX3 "},
        {Addmnmx, " VIADDMNMX "},
        {Iabs, " IABS "},
        {Popc, " POPC "},
        {Flo, " FLO "},
        {Brev, " BREV "},
        {Sgxt, " SGXT "},
        {Bmsk, " BMSK "},
        {Idp, " IDP "},
        {Fadd, " FADD "},
        {Fmul, " FMUL "},
        {Ffma, " FFMA "},
        {Fmnmx, " FMNMX FMNMX3 "},
        {Fsetp, " FSETP "},
        {Fset, " FSET "},
        {Fchk, " FCHK "},
        {Mufu, " MUFU "},
        {Frnd, " FRND "},
        {F2i, " F2I "},
        {I2f, " I2F I2FP "},
        {F2f, " F2F "},
        {F2fp, " F2FP "},
        {Dadd, " DADD "},
        {Dmul, " DMUL "},
        {Dfma, " DFMA "},
        {Dsetp, " DSETP "},
        {Hadd2, " HADD2 "},
        {Hmul2, " HMUL2 "},
        {Hfma2, " HFMA2 "},
        {OtherHalf, " HSET2 HSETP2 HMNMX2 F2IP I2IP I2I VABSDIFF VABSDIFF4 MOVM "},
        {Mma, " HMMA IMMA DMMA QMMA BMMA "},
        {Gmma, " HGMMA QGMMA IGMMA BGMMA "},
        {Elect, " ELECT "},
        {SetMaxReg, " SETMAXREG "},
        {Vote, " VOTE VOTEU "},
        {Match, " MATCH "},
        {Redux, " REDUX CREDUX "},
        {Shfl, " SHFL "},
        {Ldc, " LDC LDCU "},
        {Load, " LD LDG LDS LDL "},
        {Store, " ST STG STS STL "},
        {Atomic, " ATOM ATOMG ATOMS RED REDG "},
        {Ldsm, " LDSM "},
        {Stsm, " STSM "},
        {Ldgsts, " LDGSTS "},
        {Bulk, " UTMALDG UTMASTG UTMAREDG UBLKCP UBLKRED "},
        {Syncs, " SYNCS "},
        {Arrives, " ARRIVES "},
        {Stas, " STAS REDAS "},
        {Texture, " TEX TLD TLD4 SULD SUST "},
        {Fence, " MEMBAR FENCE "},
        {Bra, " BRA "},
        {Brx, " BRX BRXU "},
        {Call, " CALL "},
        {Ret, " RET "},
        {Exit, " EXIT "},
        {Trap, " BPT "},
        {Bssy, " BSSY "},
        {Bsync, " BSYNC "},
        {Break, " BREAK "},
        {Bmov, " BMOV "},
        {Warpsync, " WARPSYNC "},
        {Yield, " YIELD "},
        {Bar, " BAR UCGABAR_WAIT "},
        {Depbar, " DEPBAR "},
        {Ldgdepbar, " LDGDEPBAR UTMACMDFLUSH "},
        {Warpgroup, " WARPGROUP "}};
    const std::string word = fmt::format(" {} ", name);
    const auto family = std::ranges::find_if(families, [&](const auto& each) { return contains(each.second, word); });
    return family != families.end() ? family->first : Unknown;
}

std::optional<std::int64_t> hexadecimalOf(std::string_view text) {
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative ? 1 : 0);
    std::uint64_t value = 0;
    if (!text.starts_with("0x") ||
        std::from_chars(text.data() + 2, text.data() + text.size(), value, 16).ec != std::errc())
        return std::nullopt;
    return static_cast<std::int64_t>(isNegative ? 0 - value : value);
}

/// "R4", "UR4" or "RZ" with the letter R, and likewise with P.
std::optional<std::uint16_t> numberAfter(char letter, std::string_view name) {
    const bool isUniform = name.starts_with('U');
    name.remove_prefix(isUniform ? 1 : 0);
    if (name.size() < 2 || name.front() != letter)
        return std::nullopt;
    if (name.substr(1) == (letter == 'R' ? "Z" : "T"))
        return letter == 'R' ? zeroRegister : truePredicate;
    const std::optional<std::uint64_t> number = parseUnsigned(name.substr(1));
    const unsigned first = !isUniform ? 0 : (letter == 'R' ? firstUniformRegister : firstUniformPredicate);
    // Room is left for the three registers that may follow one.
    const unsigned end = letter == 'R' ? registerCount - 3 : 2 * firstUniformPredicate;
    return number && *number < end - first ? std::optional(static_cast<std::uint16_t>(first + *number)) : std::nullopt;
}

/// Of what stands in the last pair of square brackets: "R2.64+UR4+0x10".
void readSum(std::string_view text, Operand& operand) {
    text = text.substr(text.rfind('[') + 1);
    text = text.substr(0, text.find(']'));
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('+', start), text.size());
        const std::string_view term = text.substr(start, end - start);
        const auto index = numberAfter('R', term.substr(0, term.find('.')));
        if (!index) {
            operand.value += hexadecimalOf(term).value_or(0);
        } else if (term.starts_with('U')) {
            operand.uniformIndex = *index;
        } else {
            operand.index = *index;
            operand.isWide = operand.isWide || contains(term, ".64");
            operand.isNarrow = contains(term, ".U32");
            if (const std::size_t at = term.find(".X"); at != std::string_view::npos)
                operand.scale = static_cast<std::uint8_t>(parseUnsigned(term.substr(at + 2)).value_or(1));
        }
    }
}

/// `literal` is the instruction's field for an immediate, which has the bits that a float's digits lose.
Operand readOperand(std::string_view text, std::uint32_t literal, const Labels& labels) {
    using enum Operand::Kind;
    Operand operand;
    if (const auto number = hexadecimalOf(text))
        return {.kind = Immediate, .value = *number};
    if (const std::size_t open = text.find('('); open != std::string_view::npos) {
        const std::string_view name = text.substr(open + 1, text.find(')') - open - 1);
        const auto label = labels.find(name);
        return label != labels.end() && text.starts_with('`') ? Operand{.kind = Immediate, .value = label->second}
                                                              : Operand{.text = std::string(text)};
    }
    for (; !text.empty() && contains("-+|~!", text.substr(0, 1)); text.remove_prefix(1)) {
        operand.isNegated = operand.isNegated || text.front() == '-';
        operand.isAbsolute = operand.isAbsolute || text.front() == '|';
        operand.isInverted = operand.isInverted || text.front() == '~' || text.front() == '!';
    }
    const std::string_view name = text.substr(0, text.find_first_of(".|"));
    if (text.empty() || std::isdigit(text.front()) != 0 || isAmong(name, {"INF", "QNAN", "SNAN"}))
        return {.kind = Immediate, .isFloat = true, .value = literal};
    if (contains(text, "[")) {
        operand.kind = text.starts_with("c[") ? Constant : Address;
        operand.bank =
            operand.kind == Constant ? static_cast<std::uint8_t>(hexadecimalOf(text.substr(2)).value_or(0)) : 0;
        readSum(text, operand);
        operand.text = text.substr(text.rfind(']') + 1);
    } else if (const auto index = numberAfter('R', name)) {
        operand.kind = Register;
        operand.index = *index;
        operand.text = text.substr(name.size());
    } else if (const auto predicate = numberAfter('P', name)) {
        operand.kind = Predicate;
        operand.index = *predicate;
    } else if (const auto barrier = name.starts_with('B') || name.starts_with("SB")
                                        ? parseUnsigned(name.substr(name.find('B') + 1))
                                        : std::nullopt) {
        operand.kind = Barrier;
        operand.index = static_cast<std::uint16_t>(*barrier % 16);
    } else {
        operand.text = text;
    }
    return operand;
}

Control controlOf(std::uint64_t upperWord) {
    const auto bits = [upperWord](unsigned first, unsigned count) {
        return static_cast<std::uint8_t>(upperWord >> (41 + first) & ((1U << count) - 1));
    };
    const auto scoreboard = [](std::uint8_t number) {
        return number < scoreboards ? std::optional(number) : std::nullopt;
    };
    return {std::max<std::uint8_t>(bits(0, 4), 1), bits(11, 6), scoreboard(bits(5, 3)), scoreboard(bits(8, 3)),
            bits(17, 4)};
}

std::uint8_t bytesOf(const Instruction& instruction) {
    for (const auto& [modifier, bytes] : std::initializer_list<std::pair<std::string_view, int>>{{".U8.", 1},
                                                                                                 {".S8.", 1},
                                                                                                 {".U16.", 2},
                                                                                                 {".S16.", 2},
                                                                                                 {".64.", 8},
                                                                                                 {".F64.", 8},
                                                                                                 {".S64.", 8},
                                                                                                 {".U64.", 8},
                                                                                                 {".128.", 16}}) {
        if (instruction.has(modifier))
            return static_cast<std::uint8_t>(bytes);
    }
    return 4;
}

Space spaceOf(std::string_view name) {
    if (isAmong(name, {"LDG", "STG", "ATOMG", "REDG", "RED", "LDGSTS"}))
        return Space::Global;
    if (isAmong(name, {"LDS", "STS", "ATOMS", "LDSM", "STSM"}))
        return Space::Shared;
    return isAmong(name, {"LDL", "STL"}) ? Space::Local : Space::Generic;
}

Instruction readInstruction(std::string_view line, ByteView encoding, const Labels& labels) {
    const InstructionText text = splitInstruction(line);
    const std::string_view name = text.opcode.substr(0, text.opcode.find('.'));
    Instruction instruction{.op = opNamed(name),
                            .opcode = std::string(text.opcode) + '.',
                            .space = spaceOf(name),
                            .control = controlOf(loadRaw<std::uint64_t>(&encoding[8]))};
    if (instruction.op == Op::Unknown && name.starts_with('U'))
        instruction.op = opNamed(name.substr(1));
    if (instruction.op == Op::Call && instruction.has(".ABS."))
        instruction.op = Op::CallOutside;
    instruction.bytes = bytesOf(instruction);
    if (!text.guard.empty())
        instruction.guard = readOperand(text.guard.substr(1), 0, labels);

    // A remark in (*"..."*) ends the operands, and a space alone parts those of a jump.
    std::string operands(text.operands.substr(0, text.operands.find("(*")));
    operands = replaceAll(replaceAll(operands, "] [", "]["), " ", ",");
    for (const std::string_view each : splitList(operands)) {
        if (!each.empty())
            instruction.operands.push_back(readOperand(each, loadRaw<std::uint32_t>(&encoding[4]), labels));
    }
    const Operand first = instruction.operands.empty() ? Operand() : instruction.operands.front();
    instruction.isUniform =
        name.starts_with('U') || (first.kind == Operand::Kind::Register && first.index >= firstUniformRegister &&
                                  instruction.op != Op::Brx && instruction.op != Op::Bra);
    return instruction;
}

/// The innermost line of the user's own.
SourceLine placeOf(const Listing& listing, std::uint32_t frame, std::span<const std::string> userFiles) {
    for (; frame != 0; frame = listing.frames[frame].caller) {
        const std::string& file = listing.files[listing.frames[frame].file];
        if (std::ranges::count(userFiles, file) > 0)
            return {file, listing.frames[frame].line};
    }
    return {};
}

} // namespace

unsigned Instruction::productColumns() const {
    const std::string_view afterRows = std::string_view(opcode).substr(opcode.find('x') + 1); // Of "64xNxK".
    return static_cast<unsigned>(parseUnsigned(afterRows.substr(0, afterRows.find('x'))).value_or(0));
}

unsigned Instruction::productWavefronts() const {
    // K grows as the type shrinks, so a column of the right factor and a row of the left always have 32 bytes.
    const unsigned rows = operands.size() > 1 && operands[1].kind == Operand::Kind::Address ? 64 : 0;
    return (productColumns() * (has(".SP.") ? 2 : 1) + rows + 15) / 16;
}

MachineCode readMachineCode(const Listing& listing, ByteView cubin, const std::string& symbol,
                            std::span<const std::string> userFiles) {
    ElfFile elf(cubin);
    const ListingPart* part = listing.find(symbol);
    const ElfSection* section = elf.find(".text." + symbol);
    if (part == nullptr || section == nullptr)
        throw badInput("The machine code has no kernel {}.", symbol);
    const ByteView encodings = elf.contents(*section);
    const auto lines = std::span(listing.lines).subspan(part->first, part->end - part->first);

    Labels labels;
    std::int64_t end = 0;
    for (const ListingLine& line : lines) {
        if (line.kind == LineKind::Label)
            labels[line.text.substr(0, line.text.size() - 1)] = end;
        end += line.kind == LineKind::Instruction ? instructionBytes : 0;
    }
    if (end > std::ssize(encodings))
        throw badInput("The machine code of {} is older than sm_70.", symbol);

    MachineCode code;
    std::map<SourceLine, std::uint32_t> numbers;
    std::uint32_t number = 0;
    for (const ListingLine& line : lines) {
        if (line.kind != LineKind::Instruction)
            continue;
        if (const SourceLine place = placeOf(listing, line.frame, userFiles); place.line > 0) {
            number = numbers.try_emplace(place, code.lines.size()).first->second;
            if (number == code.lines.size())
                code.lines.push_back(place);
        } else if (line.frame == 0) {
            number = 0;
        }
        code.instructions.push_back(readInstruction(
            line.text, encodings.subspan(code.instructions.size() * instructionBytes, instructionBytes), labels));
        code.instructions.back().line = number;
    }
    return code;
}

} // namespace kp::sass
