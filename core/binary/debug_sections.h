#pragma once

#include "core/base/bytes.h"
#include "core/ptx/module.h"

#include <string>
#include <vector>

namespace kp {

/// The debug sections of a PTX module as an ELF file, which libdw can read. A label or a variable has no address yet,
/// so each gets a made-up one, from which its name can be found again.
class AssembledSections {
public:
    /// What is malformed gives wrong bytes, which libdw then refuses.
    explicit AssembledSections(const ptx::DebugSections& sections);

    Bytes& file() { return m_file; }
    /// Empty for an address that is no symbol's.
    std::string symbolAt(std::uint64_t address) const;
    static std::uint64_t offsetFromSymbol(std::uint64_t address) { return address & UINT32_MAX; }

private:
    Bytes m_file;
    std::vector<std::string> m_symbols;
};

} // namespace kp
