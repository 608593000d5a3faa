#pragma once

#include "core/base/text.h"
#include "core/setup/launch_setup.h"

namespace kp {

std::string tomlString(std::string_view text);
/// In quotes where it needs them.
std::string tomlKey(std::string_view name);

/// Writes keys in the order given, which a toml::table would sort. Blank values and empty tables are left out.
class TomlWriter {
public:
    void startTable(std::string name) { m_pendingTable = std::move(name); }

    void raw(std::string_view key, std::string_view value) {
        if (!m_pendingTable.empty())
            m_text += fmt::format("\n[{}]\n", std::exchange(m_pendingTable, {}));
        m_text += fmt::format("{} = {}\n", tomlKey(key), value);
    }

    void text(std::string_view key, std::string_view value) {
        if (!value.empty())
            raw(key, tomlString(value));
    }

    template <typename Value>
    void unlessDefault(std::string_view key, Value value, Value usual) {
        if (value == usual)
            return;
        if constexpr (NamedEnum<Value>)
            text(key, nameOf(value));
        else
            raw(key, fmt::format("{}", value));
    }

    template <typename Item, typename ToText>
    void list(std::string_view key, const std::vector<Item>& items, ToText toText) {
        std::vector<std::string> texts;
        texts.reserve(items.size());
        for (const Item& item : items)
            texts.push_back(tomlString(std::invoke(toText, item)));
        if (!texts.empty())
            raw(key, fmt::format("[{}]", join(texts, ", ")));
    }

    /// The next table of an array, which counts even when it is empty.
    void startItem(const std::string& name) {
        m_pendingTable.clear();
        m_text += fmt::format("\n[[{}]]\n", name);
    }

    void table(std::string name, const std::vector<NamedText>& items) {
        startTable(std::move(name));
        std::vector<NamedText> distinct; // TOML forbids a key twice.
        for (const NamedText& item : items)
            setText(distinct, item.name, item.text);
        for (const NamedText& item : distinct)
            text(item.name, item.text);
    }

    const std::string& result() const { return m_text; }

private:
    std::string m_text;
    std::string m_pendingTable;
};

} // namespace kp
