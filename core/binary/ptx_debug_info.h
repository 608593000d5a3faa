#pragma once

#include "core/base/bytes.h"
#include "core/ptx/module.h"
#include "core/types/type.h"

#include <memory>
#include <optional>

namespace kp {

/// A register that holds a variable, or the symbol in whose memory it lies.
struct DebugPlace {
    std::string name;
    bool isRegister = false;
    std::uint64_t offset = 0; ///< Of the variable in that memory, or of the register's piece in the variable.
    std::string fromLabel;    ///< Where the variable moves there; empty if it is always there.
};

struct DebugVariable {
    std::string name;
    Type type;
    int line = 0;
    std::uint32_t scope = 0;
    std::vector<DebugPlace> places;
    Bytes constant; ///< Its value, where it has no place.
};

/// A function's body, a block, or a call that was inlined.
struct DebugScope {
    std::uint32_t parent = 0;
    std::string function; ///< Empty for a block.
    std::string beginLabel;
    std::string endLabel;
};

struct DebugFunction {
    std::vector<DebugScope> scopes; ///< The first is the body, and each other comes after its parent.
    std::vector<DebugVariable> variables;
    Type result;
};

/// The source's variables in one compilation with -G, in terms of its PTX. What the DWARF does not describe is left
/// out.
class PtxDebugInfo {
public:
    explicit PtxDebugInfo(const ptx::DebugSections& sections);
    ~PtxDebugInfo();

    std::optional<DebugFunction> function(const std::string& symbol) const;
    /// One that is outside all functions.
    std::optional<DebugVariable> variable(const std::string& symbol) const;

private:
    class Reader;
    std::unique_ptr<Reader> m_reader;
};

} // namespace kp
