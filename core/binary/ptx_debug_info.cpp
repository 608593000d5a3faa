#include "core/binary/ptx_debug_info.h"

#include "core/binary/debug_sections.h"
#include "core/binary/demangle.h"
#include "core/binary/dwarf_types.h"

#include <dwarf.h>
#include <libelf.h>

#include <unordered_map>

namespace kp {

namespace {

/// A PTX register's number in DWARF is made of the characters of its name.
std::string registerNamed(std::uint64_t number) {
    std::string name;
    for (; number != 0; number >>= 8U)
        name.insert(name.begin(), static_cast<char>(number & 0xFFU));
    return name;
}

Bytes constantOf(Dwarf_Die entry, std::uint64_t size) {
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    Dwarf_Sword value = 0;
    Bytes bytes;
    if (dwarf_attr_integrate(&entry, DW_AT_const_value, &attribute) == nullptr || size > sizeof value)
        return bytes;
    if (dwarf_formblock(&attribute, &block) == 0)
        bytes.assign(block.data, block.data + block.length);
    else if (dwarf_formsdata(&attribute, &value) == 0)
        appendRaw(bytes, value);
    bytes.resize(bytes.empty() ? 0 : size);
    return bytes;
}

} // namespace

class PtxDebugInfo::Reader {
public:
    explicit Reader(const ptx::DebugSections& sections) : m_sections(sections) {
        elf_version(EV_CURRENT);
        m_elf.reset(elf_memory(reinterpret_cast<char*>(m_sections.file().data()), m_sections.file().size()));
        m_dwarf.reset(m_elf ? dwarf_begin_elf(m_elf.get(), DWARF_C_READ, nullptr) : nullptr);
        Dwarf_CU* unit = nullptr;
        Dwarf_Die root;
        while (m_dwarf && dwarf_get_units(m_dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0)
            index(root, 0);
    }

    std::optional<DebugFunction> function(const std::string& symbol) const {
        const auto entry = m_functions.find(symbol);
        if (entry == m_functions.end())
            return std::nullopt;
        DebugFunction found{.result = readTypeOf(entry->second)};
        addScope(entry->second, 0, found, 0);
        return found;
    }

    std::optional<DebugVariable> variable(const std::string& symbol) const {
        const auto entry = m_variables.find(symbol);
        return entry != m_variables.end() ? std::optional(variableOf(entry->second, 0)) : std::nullopt;
    }

private:
    static constexpr int deepestScope = 256;

    void index(Dwarf_Die scope, int depth) {
        for (Dwarf_Die& child : childrenOf(scope)) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_low_pc) != 0) {
                for (const unsigned attribute : {DW_AT_name, DW_AT_MIPS_linkage_name, DW_AT_linkage_name})
                    m_functions.try_emplace(textAttribute(child, attribute), child);
            } else if (tag == DW_TAG_variable) {
                for (const DebugPlace& place : placesOf(child))
                    m_variables.try_emplace(place.name, child);
            } else if (depth < deepestScope) { // A method may be described inside its class.
                index(child, depth + 1);
            }
        }
    }

    void addScope(Dwarf_Die entry, std::uint32_t parent, DebugFunction& function, int depth) const {
        const auto own = static_cast<std::uint32_t>(function.scopes.size());
        Dwarf_Addr begin = 0;
        Dwarf_Addr end = 0;
        dwarf_lowpc(&entry, &begin);
        dwarf_highpc(&entry, &end);
        std::string name = demangle(textAttribute(entry, DW_AT_name));
        if (name.empty() && dwarf_tag(&entry) != DW_TAG_lexical_block)
            name = "a function";
        function.scopes.push_back({parent, std::move(name), m_sections.symbolAt(begin), m_sections.symbolAt(end)});
        for (Dwarf_Die& child : childrenOf(entry)) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
                function.variables.push_back(variableOf(child, own));
            else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && depth < deepestScope)
                addScope(child, own, function, depth + 1);
        }
    }

    DebugVariable variableOf(Dwarf_Die entry, std::uint32_t scope) const {
        DebugVariable variable{textAttribute(entry, DW_AT_name), readTypeOf(entry), 0, scope, placesOf(entry)};
        dwarf_decl_line(&entry, &variable.line);
        variable.constant = constantOf(entry, variable.type.size);
        return variable;
    }

    std::vector<DebugPlace> placesOf(Dwarf_Die entry) const {
        std::vector<DebugPlace> places;
        Dwarf_Attribute attribute;
        if (dwarf_attr(&entry, DW_AT_location, &attribute) == nullptr)
            return places;
        Dwarf_Addr base = 0;
        Dwarf_Addr begin = 0;
        Dwarf_Addr end = 0;
        Dwarf_Op* steps = nullptr;
        std::size_t count = 0;
        for (std::ptrdiff_t next = 0;
             (next = dwarf_getlocations(&attribute, next, &base, &begin, &end, &steps, &count)) > 0;)
            addPlaces({steps, count}, begin == 0 ? "" : m_sections.symbolAt(begin - base), places);
        return places;
    }

    void addPlaces(std::span<const Dwarf_Op> steps, const std::string& label, std::vector<DebugPlace>& places) const {
        std::vector<DebugPlace> found;
        std::uint64_t pieceOffset = 0;
        for (const Dwarf_Op& step : steps) {
            if (step.atom == DW_OP_regx)
                found.push_back({registerNamed(step.number), true, pieceOffset, label});
            else if (step.atom == DW_OP_addr)
                found.push_back(
                    {m_sections.symbolAt(step.number), false, AssembledSections::offsetFromSymbol(step.number), label});
            else if (step.atom == DW_OP_plus_uconst && !found.empty() && !found.back().isRegister)
                found.back().offset += step.number;
            else if (step.atom == DW_OP_piece)
                pieceOffset += step.number;
            else if (step.atom != DW_OP_stack_value)
                return;
        }
        places.insert(places.end(), found.begin(), found.end());
    }

    AssembledSections m_sections;
    std::unique_ptr<Elf, decltype(&elf_end)> m_elf{nullptr, &elf_end};
    std::unique_ptr<Dwarf, decltype(&dwarf_end)> m_dwarf{nullptr, &dwarf_end};
    std::unordered_map<std::string, Dwarf_Die> m_functions;
    std::unordered_map<std::string, Dwarf_Die> m_variables;
};

PtxDebugInfo::PtxDebugInfo(const ptx::DebugSections& sections) : m_reader(std::make_unique<Reader>(sections)) {}

PtxDebugInfo::~PtxDebugInfo() = default;

std::optional<DebugFunction> PtxDebugInfo::function(const std::string& symbol) const {
    return m_reader->function(symbol);
}

std::optional<DebugVariable> PtxDebugInfo::variable(const std::string& symbol) const {
    return m_reader->variable(symbol);
}

} // namespace kp
