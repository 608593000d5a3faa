#pragma once

#include "core/base/tool_run.h"
#include "core/compile/compiler.h"
#include "core/toolkit/toolkit.h"

namespace kp {

class WorkFolder;

/// As WorkFolder::run(), but throws Error where nvcc refuses its options or finds no host compiler.
ToolResult runNvcc(const std::vector<std::string>& command, const WorkFolder& folder, const std::stop_token& stop);

/// Fills in the output's log and diagnostics, with the user's paths and lines.
void readNvccLog(const CompileRequest& request, const WorkFolder& folder, std::string log, CompileOutput& output);

/// Runs nvcc on the device code of a source: once for PTX, and once more for the CUBIN.
class NvccCompiler : public Compiler {
public:
    /// Throws Error, saying how to get it, where the toolkit has no nvcc.
    explicit NvccCompiler(Toolkit toolkit);

    CompileOutput compile(const CompileRequest& request, const std::stop_token& stop) override;
    std::vector<int> supportedCapabilities() override;

private:
    Toolkit m_toolkit;
    fs::path m_nvcc;
};

} // namespace kp
