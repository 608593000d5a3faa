#include "core/sim/decode/linked_module.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/binary/demangle.h"
#include "core/sim/exec/address_map.h"

namespace kp::sim {

std::string sourceNameOf(const std::string& symbol) {
    if (symbol.starts_with("$str"))
        return "a string literal";
    const std::string name = demangle(symbol);
    const auto scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::map<std::string, std::string> variableSymbolsOf(const ptx::Module& module) {
    std::map<std::string, std::string> symbols;
    for (const ptx::Variable& variable : module.variables) {
        const bool isCompilers = variable.name.starts_with('$') || variable.name.starts_with("__unnamed");
        if (!isCompilers && (variable.space == ptx::Space::Global || variable.space == ptx::Space::Constant))
            symbols.emplace(demangle(variable.name), variable.name);
    }
    return symbols;
}

LinkedModule::LinkedModule(std::shared_ptr<const ptx::Module> text, GlobalMemory& memory)
    : m_text(std::move(text)), m_memory(memory) {
    for (const ptx::Variable& variable : m_text->variables)
        m_variables[variable.name] = &variable;
    for (const ptx::Function& function : m_text->functions)
        m_functions[function.name] = &function;
}

const ptx::Variable* LinkedModule::variableNamed(std::string_view name) const {
    const auto found = m_variables.find(name);
    return found != m_variables.end() ? found->second : nullptr;
}

const ptx::Function* LinkedModule::functionNamed(std::string_view name) const {
    const auto found = m_functions.find(name);
    return found != m_functions.end() ? found->second : nullptr;
}

bool LinkedModule::isDefined(const ptx::Variable& variable) {
    return (variable.space == ptx::Space::Global || variable.space == ptx::Space::Constant) && !variable.isExternal;
}

DeviceAddress LinkedModule::addressOf(const ptx::Function& function) const {
    return addresses::ofFunction(static_cast<std::uint32_t>(&function - m_text->functions.data()));
}

DeviceAddress LinkedModule::addressOf(const ptx::Variable& variable) {
    std::vector<const ptx::Variable*> pending;
    const DeviceAddress address = place(variable, pending);
    for (std::size_t next = 0; next < pending.size(); ++next)
        initialise(*pending[next], pending);
    return address;
}

const ptx::Function* LinkedModule::functionAt(DeviceAddress address) const {
    const std::uint64_t index = address - addresses::ofFunction(0);
    return index < m_text->functions.size() ? &m_text->functions[index] : nullptr;
}

void LinkedModule::placeAt(const ptx::Variable& variable, DeviceAddress address) {
    m_addresses[&variable] = address;
    std::vector<const ptx::Variable*> pending{&variable};
    for (std::size_t next = 0; next < pending.size(); ++next)
        initialise(*pending[next], pending);
}

void LinkedModule::shareVariablesOf(LinkedModule& other) {
    const std::map<std::string, std::string> symbols = variableSymbolsOf(*m_text);
    for (const auto& [theirs, address] : other.m_addresses) {
        const auto symbol = symbols.find(demangle(theirs->name));
        const ptx::Variable* own = symbol != symbols.end() ? variableNamed(symbol->second) : nullptr;
        if (own != nullptr && own->bytes == theirs->bytes)
            m_addresses[own] = address;
    }
}

const PtxDebugInfo& LinkedModule::debugInfo(std::size_t unit) {
    std::unique_ptr<PtxDebugInfo>& info = m_debugInfos[unit];
    if (!info)
        info = std::make_unique<PtxDebugInfo>(m_text->debugUnits.at(unit));
    return *info;
}

std::vector<std::string> LinkedModule::functionsWithAddressTaken() const {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
        if (const ptx::Function* function = functionNamed(name); function != nullptr && !function->isEntry)
            names.push_back(name);
    };
    for (const ptx::Variable& variable : m_text->variables) {
        for (const ptx::Relocation& relocation : variable.relocations)
            add(relocation.symbol);
    }
    for (const ptx::Function& function : m_text->functions) {
        for (const ptx::Statement& statement : function.body) {
            const auto* text = std::get_if<ptx::Instruction>(&statement);
            if (text != nullptr && text->opcode == "mov" && text->operands.size() == 2)
                add(text->operands[1].name);
        }
    }
    return names;
}

DeviceAddress LinkedModule::place(const ptx::Variable& variable, std::vector<const ptx::Variable*>& pending) {
    if (const auto known = m_addresses.find(&variable); known != m_addresses.end())
        return known->second;
    const std::string name = sourceNameOf(variable.name);
    const auto address = m_memory.allocate(
        {name, variable.bytes}, variable.space == ptx::Space::Constant ? ptx::Space::Constant : ptx::Space::Global);
    if (!address) {
        throw badInput("The variable {} needs {}, but the simulator's limit for all memory is {}.", name,
                       formatBytes(variable.bytes), formatBytes(GlobalMemory::limitBytes()));
    }
    pending.push_back(&variable);
    return m_addresses[&variable] = *address;
}

void LinkedModule::initialise(const ptx::Variable& variable, std::vector<const ptx::Variable*>& pending) {
    const std::span<std::uint8_t> bytes = m_memory.bytesAt(m_addresses.at(&variable), variable.bytes);
    std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), bytes.size()), bytes.begin());
    for (const ptx::Relocation& relocation : variable.relocations) {
        const ptx::Variable* target = variableNamed(relocation.symbol);
        const ptx::Function* function = functionNamed(relocation.symbol);
        if ((function == nullptr && (target == nullptr || !isDefined(*target))) ||
            relocation.firstByte + relocation.bytes > 8 || relocation.offset + relocation.bytes > variable.bytes)
            throw badInput("The PTX variable {} holds the address of {}, which it does not define.", variable.name,
                           quote(relocation.symbol));
        const DeviceAddress start = function != nullptr ? addressOf(*function) : place(*target, pending);
        const std::uint64_t address =
            (start + static_cast<std::uint64_t>(relocation.addend)) >> (8 * (relocation.firstByte % 8));
        std::memcpy(bytes.data() + relocation.offset, &address, relocation.bytes);
    }
}

} // namespace kp::sim
