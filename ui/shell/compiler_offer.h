#pragma once

#include "ui/kit/task_queue.h"
#include "ui/kit/widgets/banner.h"

namespace kp::ui {

/// For a machine without NVRTC: offers to fetch it.
class CompilerOffer : public Banner {
    Q_OBJECT

public:
    CompilerOffer();

Q_SIGNALS:
    /// The toolkit is looked for once, when the program starts.
    void restartWanted();

private:
    void offer(Tone tone, const QString& preface);
    void fetch();

    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
