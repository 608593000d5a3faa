#pragma once

#include "core/base/bytes.h"
#include "core/sim/exec/instruction.h"
#include "core/types/type.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

/// What the debug information of a -G build says of a decoded program.
namespace kp::sim {

struct SourceScope {
    std::uint32_t parent = 0;
    std::uint32_t function = 0; ///< The program's, into which it may have been inlined.
    std::uint32_t inlineDepth = 0;
    std::string functionName; ///< Empty for a block.
};

struct SourceVariable {
    enum class Storage { Registers, Result, Frame, Shared, Global, Constant };

    std::string name;
    Type type;
    int line = 0;
    std::uint32_t scope = 0; ///< 0 for one outside all functions.
    Storage storage = Storage::Registers;
    /// Its offset in the frame, the number of its shared array, or its address. A kernel's parameter is Global.
    std::uint64_t address = 0;
    Bytes constant;
};

/// From here on, a register has the value of a variable, or of a piece of one.
struct Assignment {
    std::uint32_t variable = 0;
    Operand value;
    bool isPredicate = false;
    std::uint32_t offset = 0; ///< In the variable.
};

/// An index into a row or a member that is an array. The hardware knows no such bounds.
struct Subscript {
    Operand scaledIndex; ///< In bytes.
    std::int64_t addend = 0;
    std::uint64_t elementBytes = 1;
    std::uint64_t count = 0;
    std::string array; ///< "a row of tile", "p.low".
};

/// One PTX instruction.
struct SourceStatement {
    std::uint32_t scope = 0;
    std::vector<Assignment> before;
    std::vector<Assignment> after;
    std::vector<std::uint32_t> reads;  ///< The variables whose values it takes from registers or parameters.
    std::vector<Subscript> subscripts; ///< That its address is made of.
    /// The variable whose address it gives, if that is a local one or an `extern __shared__` array.
    std::optional<std::uint32_t> addressOf;
    bool isBookkeeping = false; ///< It only moves a value to another register, as where paths join.
};

/// The first scope and the first statement stand for what is not known.
struct SourceInfo {
    std::vector<SourceScope> scopes{1};
    std::vector<SourceVariable> variables;
    std::vector<SourceStatement> statements{1};
    std::map<std::uint32_t, std::uint32_t> variablesByRegister; ///< By the register's offset.
};

} // namespace kp::sim
