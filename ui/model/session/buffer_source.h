#pragma once

#include "core/device/result_keeper.h"
#include <filesystem>
#include <functional>
#include <stop_token>

namespace kp::ui {

/// The buffers of the last launch, which stay in the worker. Each request fails once another launch has begun, and
/// neither answer comes once `request` is stopped.
class BufferSource {
public:
    using Failed = std::function<void(const Error&)>;

    struct Range {
        std::size_t buffer = 0;
        BufferLayer layer = BufferLayer::After;
        std::uint64_t first = 0;
        std::uint64_t count = 0;
    };

    virtual ~BufferSource() = default;

    virtual void readElements(const Range& range, const std::stop_token& request, std::function<void(Bytes)> done,
                              Failed failed) = 0;
    virtual void summarize(const BufferView& view, const std::stop_token& request,
                           std::function<void(ValueSummary)> done, Failed failed) = 0;
    virtual void thumbnail(const BufferView& view, const Viewport& viewport, const std::stop_token& request,
                           std::function<void(std::vector<double>)> done, Failed failed) = 0;
    /// `done` gets a remark where a picture could not keep the values.
    virtual void saveBuffer(std::size_t buffer, const std::filesystem::path& file,
                            std::function<void(std::string)> done, Failed failed) = 0;
};

} // namespace kp::ui
