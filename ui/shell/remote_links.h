#pragma once

#include "core/remote/remote_devices.h"
#include "ui/kit/task_queue.h"

namespace kp::ui {

class Banner;
class Machine;

/// Connects to remote devices and copies kpad to them, on a thread of its own, so that a wait in a queue holds up no
/// other work. It reports in a banner.
class RemoteLinks : public QObject {
    Q_OBJECT

public:
    RemoteLinks(Machine& machine, Banner& banner);

    /// Takes a remote device's name, or the choice of one of its devices. That becomes the machine's once it answers.
    void connectTo(const std::string& choice);
    /// And then connects.
    void install(const std::string& name);
    void showDialog();

private:
    void showWait(const QString& message);
    void showFailure(const std::string& name, const Error& failure);

    Machine& m_machine;
    Banner& m_banner;
    bool m_isWaiting = false;
    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
