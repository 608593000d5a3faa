#pragma once

#include "core/compile/build.h"

namespace kp {

/// What went into a build, small enough to keep for each one and to compare by the thousand.
struct BuildInputs {
    std::string keyHash;
    std::string entryFileName;          ///< Empty for a request that has not been built.
    std::chrono::nanoseconds builtAt{}; ///< Since the epoch.

    std::string sourcePath;
    std::string sourceHash;
    std::string recipe;
    std::string compiler; ///< "NVRTC 13.0", then its build IDs.
    std::string workingFolder;
    std::string target;
    std::string standard;
    std::string debugging;    ///< "on" or "off".
    std::string fastMath;     ///< "on" or "off".
    std::string maxRegisters; ///< A number, or "none".
    std::vector<std::string> defines;
    std::vector<std::string> includeFolders;
    std::vector<std::string> extraOptions;
    std::vector<std::string> instances;
    std::vector<std::string> variables; ///< Of the environment, as NAME=VALUE.

    std::vector<Dependency> headers; ///< The user's own.
};

BuildInputs inputsOf(const CacheKey& key, const Target& target, const BuildOptions& options);
BuildInputs inputsOf(const EntryHead& head, const Build& build);

/// Pairs of a name and a value, each text ended by a NUL. A reader skips the names that it does not know.
Bytes encodeInputs(const BuildInputs& inputs);
/// Nothing for a record that names no entry.
std::optional<BuildInputs> decodeInputs(ByteView record);

/// A phrase for each difference but those of the path and the headers: "BLOCK 128 -> 256", "fast math on".
std::vector<std::string> describeDifferences(const BuildInputs& earlier, const BuildInputs& now);

} // namespace kp
