#pragma once

#include "core/program/recording_folder.h"
#include "core/program/recording_reach.h"

namespace kp {

/// What a launch left in a buffer that it could write.
struct RecordedOutput {
    std::string buffer;
    std::string values; ///< "@data/c.expected.npy". Empty where they cannot be stored.
    bool isChanged = false;
    bool hasFloats = false;
    bool mayHideFloats = false;
    std::uint64_t elements = 0;
};

struct RecordedLaunch {
    LaunchSetup setup; ///< Without expected values.
    std::vector<RecordedOutput> outputs;
};

/// Writes the data files, and gives the set-up that reads them. `texels` are those from before the launch. Without
/// `hasResults`, it does not touch the device, and gives no outputs. Throws Error.
RecordedLaunch writeRecordedLaunch(const PendingLaunch& launch, const Reach& reach,
                                   const std::map<TextureHandle, Bytes>& texels, bool hasResults,
                                   RecordingFolder& folder);

} // namespace kp
