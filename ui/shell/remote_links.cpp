#include "ui/shell/remote_links.h"

#include "core/remote/portable.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/model/session/machine.h"
#include "ui/shell/devices_dialog.h"

namespace kp::ui {

RemoteLinks::RemoteLinks(Machine& machine, Banner& banner) : m_machine(machine), m_banner(banner) {
    connect(&machine, &Machine::connectionWanted, this, &RemoteLinks::connectTo);
    connect(&machine, &Machine::deviceSelected, this, [this] {
        m_request.cancel();
        m_isWaiting = false;
        m_banner.hide();
    });
    connect(&machine, &Machine::noticed, this,
            [this](const QString& line) { m_isWaiting ? showWait(line) : m_banner.present(Tone::Info, line); });
}

void RemoteLinks::showWait(const QString& message) {
    m_isWaiting = true;
    const auto cancel = [this] {
        m_request.cancel();
        m_isWaiting = false;
    };
    m_banner.present(Tone::Info, message, {{tr("Cancel"), cancel}});
}

void RemoteLinks::showFailure(const std::string& name, const Error& failure) {
    m_isWaiting = false;
    QString message = failure.what();
    Choice remedy{tr("Try again"), [this, name] { connectTo(name); }};
    if (const qsizetype advice = message.indexOf(toQt(installAdvice)); advice > 0) {
        message.truncate(advice);
        remedy = {tr("Copy kpad there"), [this, name] { install(name); }};
    }
    m_banner.present(Tone::Danger, message, {remedy, {tr("Remote devices…"), [this] { showDialog(); }}});
}

void RemoteLinks::connectTo(const std::string& choice) {
    const std::string name = choice.substr(0, choice.find(':'));
    const std::stop_token stop = m_request.renew();
    showWait(tr("Connecting to %1…").arg(toQt(name)));
    m_queue.post(
        stop,
        [environment = m_machine.environment(), name, stop] {
            auto link = std::make_shared<RunFlow>(environment);
            return std::pair(link, link->listDevicesOf(name, stop));
        },
        [this, name, choice](const std::pair<std::shared_ptr<RunFlow>, DeviceList>& found) {
            m_machine.adoptRemote(name, found.first, found.second.gpus, choice);
            if (found.second.gpus.empty())
                m_banner.present(Tone::Warning, tr("%1 has no GPU, so kernels run on its simulator. %2")
                                                    .arg(toQt(name), toQt(found.second.problem)));
            else if (const std::string obstacle = m_machine.device().value_or(DeviceInfo()).obstacle; !obstacle.empty())
                m_banner.present(Tone::Warning, toQt(obstacle));
        },
        [this, name](const Error& failure) { showFailure(name, failure); });
}

void RemoteLinks::install(const std::string& name) {
    const std::stop_token stop = m_request.renew();
    showWait(tr("Copying kpad to %1…").arg(toQt(name)));
    m_queue.post(
        stop,
        [environment = m_machine.environment(), name, stop] {
            const RemoteDevice installed =
                installOn(environment, RemoteDevices(environment.devicesFile).required(name), stop);
            RemoteDevices(environment.devicesFile).put(installed);
        },
        [this, name] { connectTo(name); }, [this, name](const Error& failure) { showFailure(name, failure); });
}

void RemoteLinks::showDialog() {
    DevicesDialog dialog(m_machine.environment().devicesFile, m_banner.window());
    const bool connects = dialog.exec() == QDialog::Accepted;
    m_machine.readRemotes();
    if (connects)
        connectTo(dialog.chosenName());
}

} // namespace kp::ui
