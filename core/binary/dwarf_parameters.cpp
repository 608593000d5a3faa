#include "core/binary/dwarf_parameters.h"

#include "core/binary/demangle.h"
#include "core/binary/dwarf_types.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace kp {
namespace {

std::vector<Parameter> parametersOf(Dwarf_Die function) {
    std::vector<Parameter> parameters;
    for (Dwarf_Die& child : childrenOf(function)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        std::string name = textAttribute(child, DW_AT_name);
        // The members of a parameter pack all have the pack's name.
        const bool isTaken =
            std::any_of(parameters.begin(), parameters.end(), [&](const Parameter& each) { return each.name == name; });
        if (name.empty() || isTaken)
            name = fmt::format("{}{}", name.empty() ? "arg" : name, parameters.size());
        parameters.push_back({std::move(name), readTypeOf(child)});
    }
    return parameters;
}

void collectNames(Dwarf_Die scope, std::span<const std::string> symbols, DebugNames& names) {
    for (Dwarf_Die& child : childrenOf(scope)) {
        if (dwarf_tag(&child) == DW_TAG_namespace)
            collectNames(child, symbols, names);
        for (const unsigned attribute : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name}) {
            const std::string symbol = textAttribute(child, attribute);
            if (dwarf_tag(&child) == DW_TAG_variable && !symbol.empty())
                names.variables.push_back({symbol, symbol, readTypeOf(child)});
            else if (dwarf_tag(&child) == DW_TAG_subprogram &&
                     std::find(symbols.begin(), symbols.end(), symbol) != symbols.end())
                names.lists[demangle(symbol)] = parametersOf(child);
        }
    }
}

} // namespace

DebugNames readDebugNames(Bytes debugCubin, std::span<const std::string> symbols) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(
        elf_memory(reinterpret_cast<char*>(debugCubin.data()), debugCubin.size()), &elf_end);
    const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
        elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr, &dwarf_end);

    DebugNames names;
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root;
    while (dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0)
        collectNames(root, symbols, names);
    return names;
}

} // namespace kp
