#pragma once

#include "core/binary/ptx_debug_info.h"
#include "core/ptx/module.h"
#include "core/sim/exec/memory.h"

#include <unordered_map>

namespace kp::sim {

/// A parsed module in a device's memory, in which all its kernels agree on the addresses of variables and functions.
/// A variable gets its memory when first named, since a module that includes libcu++ declares thousands.
class LinkedModule {
public:
    LinkedModule(std::shared_ptr<const ptx::Module> text, GlobalMemory& memory);

    const ptx::Module& text() const { return *m_text; }
    /// Null for a name that the module does not have.
    const ptx::Variable* variableNamed(std::string_view name) const;
    const ptx::Function* functionNamed(std::string_view name) const;

    /// Whether it is in global or constant memory, and not in another module.
    static bool isDefined(const ptx::Variable& variable);
    /// Throws Error where the variable does not fit, or starts with an address that the module cannot give.
    DeviceAddress addressOf(const ptx::Variable& variable);
    DeviceAddress addressOf(const ptx::Function& function) const;
    /// Null for an address that is no function's.
    const ptx::Function* functionAt(DeviceAddress address) const;
    /// As HostMemoryAccess::moveVariable().
    void placeAt(const ptx::Variable& variable, DeviceAddress address);
    /// Makes its variables those of another build of the same source, values included. Call it before any is named.
    void shareVariablesOf(LinkedModule& other);
    /// It is read when first asked for.
    const PtxDebugInfo& debugInfo(std::size_t unit);
    /// Those that a pointer can lead to, even one that another kernel has made.
    std::vector<std::string> functionsWithAddressTaken() const;

private:
    void initialise(const ptx::Variable& variable, std::vector<const ptx::Variable*>& pending);
    DeviceAddress place(const ptx::Variable& variable, std::vector<const ptx::Variable*>& pending);

    std::shared_ptr<const ptx::Module> m_text;
    GlobalMemory& m_memory;
    std::unordered_map<std::string_view, const ptx::Variable*> m_variables;
    std::unordered_map<std::string_view, const ptx::Function*> m_functions;
    std::unordered_map<const ptx::Variable*, DeviceAddress> m_addresses;
    std::map<std::size_t, std::unique_ptr<PtxDebugInfo>> m_debugInfos;
};

/// "tile" from the symbol of `transpose(float*)::tile`.
std::string sourceNameOf(const std::string& symbol);

/// The source's own variables in global and constant memory, by name: the symbol of one in an anonymous namespace
/// differs from one build to another.
std::map<std::string, std::string> variableSymbolsOf(const ptx::Module& module);

} // namespace kp::sim
