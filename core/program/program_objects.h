#pragma once

#include "core/compile/nvcc/work_folder.h"
#include "core/program/build_remedies.h"

namespace kp {

/// One source of a whole program, compiled to an object file.
class ProgramObject {
public:
    /// A mistake in the source is a result. Throws Error for bad options, without a host compiler, and for a stop.
    ProgramObject(const CompileRequest& request, const BuildRemedies& remedies, const Toolkit& toolkit,
                  const std::stop_token& stop);

    WorkFolder& folder() { return m_folder; }
    fs::path file() const { return m_folder.path() / "source.o"; }
    /// Whether it compiled, with its log, its diagnostics and its dependencies.
    const CompileOutput& output() const { return m_output; }
    bool readsClock() const;

private:
    WorkFolder m_folder;
    CompileOutput m_output;
};

/// All that nvcc is told both to compile and to link, but for files.
std::vector<std::string> programOptions(const CompileRequest& request, const BuildRemedies& remedies);

bool isProgramSource(const fs::path& file);
/// Throws Error for a file that, by its ending, is no source of a program.
void requireProgramSource(const fs::path& file);

} // namespace kp
