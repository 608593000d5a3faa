#include "core/binary/line_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

namespace kp {

LineTable::LineTable(const fs::path& executable)
    : m_file(::open(executable.c_str(), O_RDONLY | O_CLOEXEC)),
      m_dwarf(dwarf_begin(m_file.get(), DWARF_C_READ), dwarf_end) {}

std::vector<SourceLine> LineTable::linesAt(std::uint64_t address) const {
    Dwarf_Die scope;
    Dwarf_Line* row =
        dwarf_addrdie(m_dwarf.get(), address, &scope) != nullptr ? dwarf_getsrc_die(&scope, address) : nullptr;
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    int line = 0;
    Dwarf_Files* files = nullptr;
    if (file == nullptr || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(&scope, &files, nullptr) != 0)
        return {};
    std::vector<SourceLine> lines{{file, line}};
    for (int status = dwarf_child(&scope, &scope); status == 0;) {
        if (dwarf_haspc(&scope, address) != 1) {
            status = dwarf_siblingof(&scope, &scope);
            continue;
        }
        Dwarf_Attribute attribute;
        Dwarf_Word number = 0;
        Dwarf_Word callLine = 0;
        if (dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &number) == 0 &&
            dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &callLine) == 0) {
            if (const char* caller = dwarf_filesrc(files, number, nullptr, nullptr))
                lines.insert(lines.begin() + 1, {caller, static_cast<int>(callLine)});
        }
        status = dwarf_child(&scope, &scope);
    }
    return lines;
}

} // namespace kp
