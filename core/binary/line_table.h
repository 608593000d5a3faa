#pragma once

#include "core/base/file_descriptor.h"
#include "core/base/files.h"
#include "core/ptx/outline.h"

#include <memory>

struct Dwarf;

namespace kp {

/// The source lines of a host executable's code, from its debug information.
class LineTable {
public:
    /// A file that has none gives a table that knows no line.
    explicit LineTable(const fs::path& executable);

    /// The line of an instruction, and then those of the calls that were inlined there. The address is as the file has
    /// it, before any relocation.
    std::vector<SourceLine> linesAt(std::uint64_t address) const;

private:
    FileDescriptor m_file;
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> m_dwarf;
};

} // namespace kp
