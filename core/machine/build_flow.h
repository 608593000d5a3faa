#pragma once

#include "core/compile/builder.h"
#include "core/device/device.h"
#include "core/project/project.h"
#include "core/worker/environment.h"

#include <mutex>

namespace kp {

struct BuildInput {
    Project project;
    /// Editor texts, for the source and for headers. Whatever is not among them is read from disk.
    std::vector<UnsavedFile> unsavedFiles;
    /// Free options that the user typed or agreed to. Any other that is not on the allow-list is refused.
    std::vector<std::string> trustedOptions;
    bool usesCache = true;
    /// A text that is still being typed. Its build is kept in memory alone, until it is asked for as no draft.
    bool isDraft = false;
    bool isOneOfMany = false; ///< As in CompileRequest.
};

/// The project's targets; without any, the device's, or sm_90 where there is no device.
std::vector<Target> targetsFor(const Project& project, const std::optional<DeviceInfo>& device);

/// The first of targetsFor() that the device can run. Throws Error when there is none, and for the device's obstacle.
Target targetToRun(const Project& project, const std::optional<DeviceInfo>& device);

/// Throws Error for an option that needs consent and is not trusted.
void requireConsent(const BuildInput& input);

/// Of a build that failed, on one line.
std::string firstErrorOf(const BuildResult& result);

/// Compiling, with workers that stay warm. Every call blocks, and threads take turns.
class BuildFlow {
public:
    explicit BuildFlow(Environment environment);
    ~BuildFlow();

    const Environment& environment() const { return m_environment; }

    /// From now on, precompiles the headers that a source starts with. That slows its first build, and speeds up
    /// those after an edit, so it suits a window and not a single command.
    void expectEdits() { m_expectsEdits = true; }

    /// Starts the workers and loads NVRTC in them, so that the first build does not wait for that.
    void warmUp();
    /// They start again when next needed.
    void endWorkers();

    /// A compile error is a result. Bad input, a missing NVRTC and a stop throw Error.
    /// A source that is a binary is read instead of compiled (binary_build.h).
    BuildResult build(const BuildInput& input, const Target& target, const std::stop_token& stop = {});

    /// The same input with -G, for the simulator's checks. Null where `original` has all of that already, or where the
    /// source does not compile so; the checks then do without.
    std::shared_ptr<const Build> buildDebugTwin(BuildInput input, const Build& original,
                                                const std::stop_token& stop = {});

    /// Every sm_ target of the compiler, ascending. Throws Error without NVRTC.
    std::vector<Target> supportedTargets();

private:
    struct Parts;
    Parts& parts();

    Environment m_environment;
    std::mutex m_turn;
    std::unique_ptr<Parts> m_parts;
    bool m_expectsEdits = false;
};

} // namespace kp
