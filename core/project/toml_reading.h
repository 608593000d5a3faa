#pragma once

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/setup/launch_setup.h"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

namespace kp {

/// Reads one table's keys by type, and refuses any that nobody asked for: a misspelt key must not pass in silence,
/// nor vanish at the next save.
class TomlSection {
public:
    TomlSection(const toml::table& table, const fs::path& file) : m_table(table), m_file(file) {}

    Error problemAt(const toml::node& node, std::string_view problem) const {
        return badInput("{}:{}: {}", m_file.string(), node.source().begin.line, problem);
    }

    /// Calls `use(node)` if the key is there, and gives an Error from it the key's line.
    template <typename Use>
    void with(std::string_view key, Use use) {
        m_known.insert(std::string(key));
        const toml::node* node = m_table.get(key);
        try {
            if (node != nullptr)
                use(*node);
        } catch (const Error& error) {
            throw problemAt(*node, fmt::format("{}: {}", key, error.what()));
        }
    }

    template <typename Value>
    void read(std::string_view key, Value& target) {
        with(key, [&](const toml::node& node) { target = as<Value>(node); });
    }

    template <typename Item, typename Parse>
    void readList(std::string_view key, std::vector<Item>& target, Parse parse) {
        with(key, [&](const toml::node& node) {
            if (!node.is_array())
                throw badInput(R"(A list is needed, as in ["a", "b"].)");
            for (const toml::node& item : *node.as_array())
                target.push_back(parse(as<std::string>(item)));
        });
    }

    template <typename Use>
    void section(std::string_view key, Use use) {
        with(key, [](const toml::node& node) {
            if (!node.is_table())
                throw badInput("A table is needed.");
        });
        if (const toml::table* table = m_table.get_as<toml::table>(key)) {
            TomlSection inner(*table, m_file);
            use(inner);
            inner.refuseUnknownKeys();
        }
    }

    template <typename Use>
    void sections(std::string_view key, std::string_view example, Use use) {
        with(key, [&](const toml::node& node) {
            if (!node.is_array() ||
                !std::all_of(node.as_array()->begin(), node.as_array()->end(), std::mem_fn(&toml::node::is_table)))
                throw badInput("A list of tables is needed, such as {}.", example);
        });
        if (const toml::array* tables = m_table.get_as<toml::array>(key)) {
            for (const toml::node& table : *tables) {
                TomlSection inner(*table.as_table(), m_file);
                use(inner);
                inner.refuseUnknownKeys();
            }
        }
    }

    void readTable(std::string_view key, std::vector<NamedText>& target) {
        section(key, [&](TomlSection& inner) { inner.readNamedTexts(target); });
    }

    /// In the order of the file, which the table does not keep.
    std::vector<std::string> keys() const {
        std::vector<std::pair<toml::source_position, std::string>> placed;
        for (const auto& [key, node] : m_table)
            placed.emplace_back(node.source().begin, key.str());
        std::sort(placed.begin(), placed.end());
        std::vector<std::string> names;
        names.reserve(placed.size());
        for (auto& [position, name] : placed)
            names.push_back(std::move(name));
        return names;
    }

    /// An unquoted `box.low = 1` is a nested table to TOML, and means the same here as `"box.low" = 1`.
    void readNamedTexts(std::vector<NamedText>& target, const std::string& prefix = "") {
        for (const std::string& key : keys()) {
            if (m_table.get(key)->is_table())
                section(key, [&](TomlSection& inner) { inner.readNamedTexts(target, prefix + key + '.'); });
            else
                with(key, [&](const toml::node& node) { setText(target, prefix + key, expression(node)); });
        }
    }

    void readExpression(std::string_view key, std::string& target) {
        with(key, [&](const toml::node& node) { target = expression(node); });
    }

    void refuseUnknownKeys() const {
        for (const auto& [key, node] : m_table) {
            if (!m_known.contains(std::string(key.str()))) {
                throw problemAt(node, fmt::format("There is no setting {} here. There are: {}.", quote(key.str()),
                                                  fmt::join(m_known, ", ")));
            }
        }
    }

private:
    template <typename Value>
    static Value as(const toml::node& node) {
        if constexpr (NamedEnum<Value>) {
            std::vector<std::string> names;
            for (const auto& [value, name] : enumNames(Value{}))
                names.emplace_back(name);
            if (const auto value = enumNamed<Value>(node.value_or(std::string())))
                return *value;
            throw badInput("It must be one of {}.", join(names, ", "));
        } else {
            constexpr bool isBool = std::is_same_v<Value, bool>;
            const auto value = node.value<Value>();
            if (value && node.is_boolean() == isBool)
                return *value;
            constexpr bool isText = std::is_same_v<Value, std::string>;
            throw badInput("It must be {}.",
                           isText ? "text in quotes" : (isBool ? "true or false" : "a number from 0"));
        }
    }

    /// Text, or the plain number, truth value or list that a person would write instead.
    static std::string expression(const toml::node& node) {
        if (const toml::array* list = node.as_array()) {
            std::vector<std::string> items;
            for (const toml::node& item : *list)
                items.push_back(item.is_array() ? '{' + expression(item) + '}' : expression(item));
            return join(items, ", ");
        }
        if (node.is_boolean())
            return as<bool>(node) ? "true" : "false";
        if (node.is_integer())
            return std::to_string(as<std::int64_t>(node));
        return node.is_floating_point() ? fmt::format("{:#}", as<double>(node)) : as<std::string>(node);
    }

    const toml::table& m_table;
    const fs::path& m_file;
    std::set<std::string> m_known;
};

/// Throws Error, with the file and the line, for bad TOML and for a key that `read` did not ask for.
void parseToml(std::string_view text, const fs::path& file, const std::function<void(TomlSection& top)>& read);

/// The same for one of Kernelpad's own files, which is refused unless its `format` is from 1 to `version`.
void readVersionedToml(const fs::path& file, unsigned version, const std::function<void(TomlSection& top)>& read);

} // namespace kp
