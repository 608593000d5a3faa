#pragma once

#include "core/base/files.h"

#include <memory>

namespace kp {

struct CuptiApi;

/// Collects the durations that the GPU records for the user's kernels. A process can have one.
class CuptiTracer {
public:
    /// Throws Error when the library is missing or does not suit the driver.
    explicit CuptiTracer(const fs::path& library);
    ~CuptiTracer();

    /// Each way of tracing lengthens what it measures, in its own way.
    enum class Mode {
        Concurrent, ///< Instruments every block: next to nothing for a small grid, several percent for a huge one.
        Serial,     ///< Adds a little over a microsecond, whatever the grid.
    };

    /// Kernels are traced while one of these lives.
    class Session {
    public:
        Session(const CuptiTracer& tracer, Mode mode);
        Session(const Session&) = delete;
        Session& operator=(const Session&) = delete;
        ~Session();

        /// In microseconds and in their order, for the kernels that have ended since the last call.
        std::vector<double> takeDurations() const;

    private:
        const CuptiApi& m_api;
        Mode m_mode;
    };

private:
    std::unique_ptr<CuptiApi> m_api;
};

} // namespace kp
