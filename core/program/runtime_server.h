#pragma once

#include "core/binary/line_table.h"
#include "core/program/program_run.h"
#include "core/program/runtime_calls.h"

namespace kp {

/// Carries out on a device what a program asks of the stand-in runtime, with the errors that a GPU gives.
class RuntimeServer {
public:
    /// `simulation` is for every launch. Its user files are those of the launch's module.
    RuntimeServer(Device& device, const Toolkit& toolkit, const fs::path& executable, SimulationPlan simulation);

    /// Answers until the program ends, or a kernel leaves nothing to go on with. Throws Error for a stop.
    void serve(const FileDescriptor& connection, const std::stop_token& stop);

    const std::vector<ProgramLaunch>& launches() const { return m_launches; }
    /// Those of the kernels, and each refused launch whose error the program never asked for.
    std::vector<Finding> findings() const;
    /// Whether a kernel has printed since the program last waited for the device.
    bool holdsOutput() const { return m_holdsOutput; }

private:
    struct Answer {
        int error = 0;
        std::uint64_t value = 0;
        Bytes payload;
    };

    struct Module {
        ModuleId id = 0;
        std::vector<Kernel> kernels;
        std::vector<std::string> userFiles;
    };

    Answer answer(const runtime::Request& request, const Bytes& payload, const std::stop_token& stop);
    Answer loadModule(ByteView fatbin);
    const Kernel& kernelOf(std::uint64_t module, std::string_view symbol) const;
    Answer launch(const runtime::Request& request, ByteView payload, const std::stop_token& stop);
    void noteFault(const RunResult& result);
    Answer findVariable(std::uint64_t module, const std::string& symbol);
    Answer allocate(const runtime::Request& request);
    runtime::Place locate(DeviceAddress address, std::uint64_t bytes) const;
    bool isUsers(const std::string& file) const;
    SourceLine callerOf(const runtime::Request& request) const;

    Device& m_device;
    const Toolkit& m_toolkit;
    fs::path m_buildFolder;
    LineTable m_lines;
    SimulationPlan m_simulation;
    std::vector<Module> m_modules;
    std::map<DeviceAddress, std::uint64_t> m_allocations; ///< Their sizes.
    std::map<DeviceAddress, std::uint64_t> m_variables;
    std::vector<ProgramLaunch> m_launches;
    std::vector<Finding> m_findings;
    std::vector<Finding> m_unreadRefusals;
    int m_stickyError = 0; ///< After a kernel's fault, every call fails with this.
    bool m_holdsOutput = false;
    bool m_canGoOn = true;
};

} // namespace kp
