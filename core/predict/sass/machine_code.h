#pragma once

#include "core/analysis/listing/listing.h"
#include "core/base/bytes.h"
#include "core/ptx/outline.h"

/// The machine code of sm_75 and later, as far as a prediction needs it: to learn which instructions a warp issues, and
/// which addresses it uses.
namespace kp::sass {

// clang-format off
enum class Op : std::uint8_t {
    Unknown, Nop,
    Mov, Sel, S2r, R2ur, P2r, R2p, Plop3,
    Iadd, Imad, Lea, Lop3, Shf, Prmt, Isetp, Imnmx, Addmnmx, Iabs, Popc, Flo, Brev, Sgxt, Bmsk, Idp,
    Fadd, Fmul, Ffma, Fmnmx, Fsetp, Fset, Fchk, Mufu, Frnd, F2i, I2f, F2f, F2fp,
    Dadd, Dmul, Dfma, Dsetp, Hadd2, Hmul2, Hfma2, OtherHalf, Mma, Gmma, Elect, SetMaxReg,
    Vote, Match, Redux, Shfl,
    Ldc, Load, Store, Atomic, Ldsm, Stsm, Ldgsts, Bulk, Texture, Fence,
    Syncs, Arrives, Stas,
    Bra, Brx, Call, CallOutside, Ret, Exit, Trap, Bssy, Bsync, Break, Bmov, Warpsync, Yield, Bar, Depbar, Ldgdepbar, Warpgroup,
};
// clang-format on

enum class Space : std::uint8_t { Generic, Global, Shared, Local };

inline constexpr std::uint16_t zeroRegister = 255;
inline constexpr std::uint16_t firstUniformRegister = 256;
inline constexpr std::uint16_t registerCount = firstUniformRegister + 88;
inline constexpr std::uint16_t truePredicate = 7;
inline constexpr std::uint16_t firstUniformPredicate = 8;
inline constexpr unsigned scoreboards = 6;

struct Operand {
    enum class Kind : std::uint8_t { Other, Register, Predicate, Immediate, Constant, Address, Barrier };

    Kind kind = Kind::Other;
    bool isNegated = false;
    bool isAbsolute = false;
    bool isInverted = false; ///< By ~ or !.
    bool isFloat = false;    ///< An immediate that was written as one. Of a double, it is the upper half.
    bool isWide = false;     ///< An address whose register is a pair.
    bool isNarrow = false;   ///< One whose register is not, although the address has 64 bits.
    std::uint8_t scale = 1;  ///< Of an address's register.
    std::uint8_t bank = 0;   ///< Of a constant.
    /// The register, the predicate or the barrier; or the register that an address or a constant adds.
    std::uint16_t index = zeroRegister;
    std::uint16_t uniformIndex = zeroRegister; ///< That an address adds too.
    std::int64_t value = 0;                    ///< An immediate, an offset, or a label's address.
    std::string text; ///< A special register or a symbol, or what follows a register, such as ".H0_H0".
};

/// What the compiler tells the scheduler, in each instruction's last bits.
struct Control {
    std::uint8_t stall = 1; ///< Cycles until the warp may issue again.
    std::uint8_t waitMask = 0;
    std::optional<std::uint8_t> writeScoreboard; ///< It is busy until the result is there.
    std::optional<std::uint8_t> readScoreboard;  ///< It is busy until the operands have been read.
    std::uint8_t reuseMask = 0;
};

struct Instruction {
    Op op = Op::Unknown;
    std::string opcode; ///< With its modifiers, and a dot at the end.
    bool isUniform = false;
    Space space = Space::Generic;
    std::uint8_t bytes = 4; ///< That a lane loads or stores.
    Operand guard{.kind = Operand::Kind::Predicate, .index = truePredicate};
    std::vector<Operand> operands;
    Control control;
    std::uint32_t line = 0; ///< In MachineCode::lines.

    /// `modifier` stands between dots, as in ".U32.".
    bool has(std::string_view modifier) const { return opcode.find(modifier) != std::string::npos; }
    /// Whether it has a Request in a trace, where it has lanes.
    bool makesRequest() const { return op >= Op::Ldc && op <= Op::Bulk; }
    /// Whether it is a barrier for a given number of threads.
    bool countsWarps() const { return op == Op::Bar && !has(".RED.") && operands.size() > 1; }
    /// Of a warpgroup's product: its N, and a warp's share of the wavefronts in which it reads its factors.
    unsigned productColumns() const;
    unsigned productWavefronts() const;
    /// For a bulk copy: whether it goes to shared memory, and so counts towards an mbarrier.
    bool loadsInBulk() const { return opcode.starts_with("UTMALDG") || has("CP.S.") || has("RED.S."); }
    /// At the address that a lane names, which for a matrix is a row.
    unsigned bytesOfLane() const { return op == Op::Ldsm || op == Op::Stsm ? 16 : bytes; }
};

inline constexpr unsigned instructionBytes = 16;

/// A kernel, with the functions that ptxas has put into its section.
struct MachineCode {
    std::vector<Instruction> instructions;
    std::vector<SourceLine> lines{1}; ///< The user's own. The first is the unknown one.
};

/// `listing` is the CUBIN's, with lines. Throws Error where it lacks the kernel.
MachineCode readMachineCode(const Listing& listing, ByteView cubin, const std::string& symbol,
                            std::span<const std::string> userFiles);

} // namespace kp::sass
