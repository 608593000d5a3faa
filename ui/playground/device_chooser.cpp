#include "ui/playground/device_chooser.h"

#include "core/machine/device_choice.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/model/session/machine.h"

#include <QAbstractItemView>
#include <QAction>
#include <QComboBox>

namespace kp::ui {

namespace {

void showDevices(QComboBox& chooser, const Machine& machine, const QAction& manageRemotes) {
    const std::vector<DeviceInfo> devices = machine.devices();
    chooser.clear();
    chooser.setEnabled(!devices.empty());
    for (const DeviceInfo& device : devices) {
        const auto isSibling = [&](const DeviceInfo& each) {
            return each.id.host == device.id.host && each.id.kind == device.id.kind;
        };
        QString name = toQt(device.name).remove("NVIDIA ");
        if (std::ranges::count_if(devices, isSibling) > 1)
            name = QString("%1: %2").arg(device.id.index).arg(name);
        chooser.addItem(device.id.host.empty() ? name : toQt(device.id.host) + " · " + name, toQt(device.id.text()));
    }
    const std::optional<DeviceInfo> chosen = machine.device();
    if (!chosen)
        return;
    for (const std::string& name : machine.remoteNames()) {
        if (std::ranges::none_of(devices, [&](const DeviceInfo& each) { return each.id.host == name; }))
            chooser.addItem(toQt(name), toQt(name));
    }
    chooser.insertSeparator(chooser.count());
    chooser.addItem(manageRemotes.iconText() + "…");
    chooser.setCurrentIndex(chooser.findData(toQt(chosen->id.text())));
    chooser.setToolTip(plainToolTip(toQt(chosen->description())));
    chooser.view()->setMinimumWidth(chooser.view()->sizeHintForColumn(0) + 24);
}

} // namespace

QComboBox* makeDeviceChooser(Machine& machine, QAction* manageRemotes) {
    QComboBox* chooser = makeChooser(QComboBox::tr("Device"), 10);
    chooser->setPlaceholderText(QComboBox::tr("Looking…"));
    const auto refresh = [chooser, &machine, manageRemotes] { showDevices(*chooser, machine, *manageRemotes); };
    QObject::connect(chooser, &QComboBox::activated, chooser, [chooser, &machine, manageRemotes, refresh] {
        const std::string choice = chooser->currentData().toString().toStdString();
        refresh(); // A remote device is the chosen one only once it has answered.
        choice.empty() ? manageRemotes->trigger() : machine.choose(choice);
    });
    QObject::connect(&machine, &Machine::devicesFound, chooser, refresh);
    QObject::connect(&machine, &Machine::remotesChanged, chooser, refresh);
    QObject::connect(&machine, &Machine::deviceSelected, chooser, refresh);
    refresh();
    return chooser;
}

} // namespace kp::ui
