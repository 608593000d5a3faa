#pragma once

#include <filesystem>

/// None of these reports a failure: writing a file there says more.
namespace kp {

/// Makes a folder that other users cannot enter, and any above it. One that exists stays as it is.
void createPrivateFolder(const std::filesystem::path& folder);

/// Closes a file or a folder to other users. A link stays as it is, and so does what it leads to.
void makePrivate(const std::filesystem::path& path);

/// Kernelpad's own folders hold sources, paths and the names of hosts. This closes them, and makes all but the cache.
/// A cache that KERNELPAD_CACHE_DIR names, and a folder that is a link, keep the permissions that their owner chose.
void keepOwnFoldersPrivate();

} // namespace kp
