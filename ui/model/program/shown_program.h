#pragma once

#include "core/base/scratch_folder.h"
#include "core/program/program_client.h"
#include "ui/model/session/shown_run.h"

namespace kp::ui {

class Machine;
class Workspace;

struct WrittenFile {
    fs::path path;
    std::uint64_t bytes = 0;
};

/// A run of a whole program, with what the views need besides. Its steps grow while it runs, and it has no ending until
/// it has ended by itself.
struct ShownProgram : ProgramRun {
    ProgramRequest request;
    Purpose purpose = Purpose::Run; ///< Run, Check or Profile.
    bool isLive = false;
    std::shared_ptr<ProgramInput> input = std::make_shared<ProgramInput>();
    std::shared_ptr<const ScratchFolder> scratch; ///< Null unless it is confined.
    std::vector<WrittenFile> files;               ///< In that folder, once the program is gone.
    SourceLines sourceLines;                      ///< Those that the findings and the profile name.

    /// Gives it a scratch folder of its own, or none.
    void setConfined(bool isConfined);
    /// The launch at this index of `steps`, or null for a copy.
    const ProgramLaunch* launchAt(std::size_t step) const;
};

/// The workspace's program as it is now, not yet confined. Throws Error for a mistake in the settings.
ShownProgram prepareProgram(const Workspace& workspace, const Machine& machine, const std::string& gpuModel,
                            Purpose purpose);

std::vector<WrittenFile> listWrittenFiles(const ScratchFolder& scratch);

} // namespace kp::ui
