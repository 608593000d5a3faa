#include "core/binary/line_table.h"

#include <elfutils/libdw.h>
#include <fcntl.h>

namespace kp {

LineTable::LineTable(const fs::path& executable)
    : m_file(::open(executable.c_str(), O_RDONLY | O_CLOEXEC)),
      m_dwarf(dwarf_begin(m_file.get(), DWARF_C_READ), dwarf_end) {}

std::optional<SourceLine> LineTable::lineAt(std::uint64_t address) const {
    Dwarf_Die unit;
    Dwarf_Line* row =
        dwarf_addrdie(m_dwarf.get(), address, &unit) != nullptr ? dwarf_getsrc_die(&unit, address) : nullptr;
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    int line = 0;
    if (file == nullptr || dwarf_lineno(row, &line) != 0)
        return std::nullopt;
    return SourceLine{file, line};
}

} // namespace kp
