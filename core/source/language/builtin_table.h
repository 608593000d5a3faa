#pragma once

#include "core/source/language/builtins.h"

namespace kp::language {

/// Collects the built-ins. A name and its type are read from its signature.
class BuiltinTable {
public:
    struct Entry {
        const char* signature;
        const char* help;
    };

    /// What is added from now on belongs here.
    void begin(const std::string& scope = {}, const std::string& header = {});
    void add(NameKind kind, const std::string& signature, const std::string& help);
    void add(NameKind kind, std::initializer_list<Entry> entries);
    void addFunctions(std::initializer_list<Entry> entries) { add(NameKind::DeviceFunction, entries); }
    /// Each entry once for each of `variants`, which takes the place of every $ in its signature and its help.
    void addVariants(std::initializer_list<Entry> variants, std::initializer_list<Entry> entries);

    std::vector<BuiltinSet> take() { return std::move(m_sets); }

private:
    std::vector<BuiltinSet> m_sets;
};

void addDeviceBuiltins(BuiltinTable& table);
void addMathBuiltins(BuiltinTable& table);
void addLibraryBuiltins(BuiltinTable& table);

} // namespace kp::language
