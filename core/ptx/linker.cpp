#include "core/base/text.h"
#include "core/ptx/module.h"

#include <fmt/format.h>

#include <unordered_map>

namespace kp::ptx {
namespace {

/// Adds modules to the first, as a linker does.
class Linker {
public:
    void add(Module part) {
        m_newNames.clear();
        for (const Variable& variable : part.variables)
            keepApart(variable.name, !variable.isExternal && !variable.isVisible);
        for (const Function& function : part.functions)
            keepApart(function.name, function.hasBody && !function.isVisible);
        const std::uint32_t firstLocation = addLines(part);
        for (Variable& variable : part.variables) {
            rename(variable.name);
            for (Relocation& relocation : variable.relocations)
                rename(relocation.symbol);
            merge(std::move(variable), m_whole.variables, [](const Variable& each) { return !each.isExternal; });
        }
        for (Function& function : part.functions) {
            rename(function.name);
            function.debugUnit = m_parts;
            for (Statement& statement : function.body) {
                if (auto* instruction = std::get_if<Instruction>(&statement)) {
                    instruction->location += instruction->location != 0 ? firstLocation : 0;
                    renameAll(instruction->operands);
                }
            }
            merge(std::move(function), m_whole.functions, [](const Function& each) { return each.hasBody; });
        }
        m_whole.capability = part.capability;
        m_whole.debugUnits.push_back(std::move(part.debugUnits.at(0)));
        ++m_parts;
    }

    Module take() { return std::move(m_whole); }

private:
    /// A module's own string literals and helpers have the same names as another's.
    void keepApart(const std::string& name, bool isOwn) {
        if (isOwn && m_indices.contains(name))
            m_newNames[name] = fmt::format("{}.{}", name, m_parts);
    }

    void rename(std::string& name) const {
        if (const auto found = m_newNames.find(name); found != m_newNames.end())
            name = found->second;
    }

    void renameAll(std::vector<Operand>& operands) const {
        for (Operand& operand : operands) {
            rename(operand.name);
            renameAll(operand.parts);
        }
    }

    /// Gives what must be added to the index of each of the part's locations.
    std::uint32_t addLines(const Module& part) {
        const std::uint32_t firstFile = m_whole.files.empty() ? 0 : m_whole.files.rbegin()->first;
        const auto firstLocation = static_cast<std::uint32_t>(m_whole.locations.size());
        for (const auto& [number, name] : part.files)
            m_whole.files[firstFile + number] = name;
        for (Location location : part.locations) {
            location.file += location.file != 0 ? firstFile : 0;
            if (location.inlinedAt)
                *location.inlinedAt += firstLocation;
            m_whole.locations.push_back(location);
        }
        return firstLocation;
    }

    template <typename Item, typename IsDefined>
    void merge(Item item, std::vector<Item>& items, const IsDefined& isDefined) {
        const auto [entry, isNew] = m_indices.try_emplace(item.name, items.size());
        if (isNew)
            items.push_back(std::move(item));
        else if (entry->second < items.size() && items[entry->second].name == item.name &&
                 !isDefined(items[entry->second]))
            items[entry->second] = std::move(item);
    }

    Module m_whole;
    std::unordered_map<std::string, std::size_t> m_indices; ///< Among the variables or the functions.
    std::unordered_map<std::string, std::string> m_newNames;
    unsigned m_parts = 0;
};

} // namespace

Module parseAndLink(std::string_view texts) {
    constexpr std::string_view mark = "\n.version ";
    const auto endOfFirst = [&] { return texts.find(mark, texts.find(mark.substr(1))); };
    if (endOfFirst() == npos)
        return parse(texts);
    Linker linker;
    while (!texts.empty()) {
        const std::string_view part = texts.substr(0, endOfFirst());
        linker.add(parse(part));
        texts.remove_prefix(part.size());
    }
    return linker.take();
}

} // namespace kp::ptx
