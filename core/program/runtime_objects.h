#pragma once

#include "core/worker/environment.h"

namespace kp {

/// The folders of resources/runtime that are linked into programs.
enum class RuntimePart { StandIn, StandInBesideSanitizer, Blas, Watcher };

/// Changes with any of their texts.
const std::string& runtimeSourcesHash();

/// Writes those texts under `folder`, each at its path in the source tree, if that starts with `prefix`.
void writeRuntimeSources(const fs::path& folder, std::string_view prefix = {});

/// The object file of one part. It is compiled once for each nvcc, which `compiler` names, and then kept in the cache.
/// Throws Error where it does not compile.
Bytes runtimeObject(RuntimePart part, const Environment& environment, const std::string& compiler,
                    const std::stop_token& stop);

/// Where the toolkit has what RuntimePart::Watcher needs of CUPTI.
std::optional<fs::path> cuptiHeaderFolder(const Toolkit& toolkit);

} // namespace kp
