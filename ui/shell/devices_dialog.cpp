#include "ui/shell/devices_dialog.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace kp::ui {

namespace {

QLineEdit* makeField(const QString& name, const QString& example) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(example);
    return field;
}

std::string textIn(const QLineEdit* field) {
    return field->text().trimmed().toStdString();
}

} // namespace

DevicesDialog::DevicesDialog(fs::path file, QWidget* parent)
    : QDialog(parent), m_file(std::move(file)), m_devices(makeChooser(tr("Remote device"), 16)),
      m_name(makeField(tr("Name"), "lab")), m_host(makeField(tr("SSH host"), tr("An alias, or user@host"))),
      m_program(makeField(tr("Path of kpad"), tr("Only if it is not on the host's PATH"))),
      m_command(makeField(tr("Or a command"), "srun --gpus=1 kpad worker")),
      m_remove(makeButton(tr("Remove"), "trash")), m_problem(new Label({}, TextRole::Body, Tone::Danger)) {
    setWindowTitle(tr("Remote Devices"));
    setMinimumWidth(540);
    QPushButton* close = makeButton(tr("Close"));
    QPushButton* store = makeButton(tr("Save"));
    QPushButton* use = makePrimaryButton(tr("Connect"), "chip");
    use->setDefault(true);
    QBoxLayout* column = makeColumn(this, space::small, padding(space::huge, space::large));
    column->addWidget((new Label(tr("Kernels are compiled here and run there. Kernelpad uses your own ssh, with your "
                                    "keys and configuration, and opens no port."),
                                 TextRole::Body, Tone::Muted))
                          ->wrapped());
    column->addSpacing(space::small);
    for (QWidget* control : std::initializer_list<QWidget*>{m_devices, m_name, m_host, m_program, m_command})
        column->addWidget(new FormRow(control->accessibleName(), control));
    column->addWidget(m_problem->wrapped(), 1);
    QBoxLayout* buttons = makeRow(nullptr, space::small);
    buttons->addWidget(m_remove);
    buttons->addStretch();
    for (QPushButton* button : {close, store, use})
        buttons->addWidget(button);
    column->addLayout(buttons);

    connect(m_devices, &QComboBox::activated, this, &DevicesDialog::showChosen);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    connect(store, &QPushButton::clicked, this, &DevicesDialog::save);
    connect(use, &QPushButton::clicked, this, [this] {
        if (save())
            accept();
    });
    connect(m_remove, &QPushButton::clicked, this, [this] {
        if (attempt([this](RemoteDevices& devices) { devices.remove(m_shown.name); }))
            list();
    });
    list();
    m_name->setFocus();
}

std::string DevicesDialog::chosenName() const {
    return m_shown.name;
}

bool DevicesDialog::attempt(const std::function<void(RemoteDevices&)>& action) {
    try {
        RemoteDevices devices(m_file);
        action(devices);
        m_problem->clear();
        return true;
    } catch (const std::exception& failure) {
        m_problem->setText(failure.what());
        return false;
    }
}

void DevicesDialog::list() {
    m_devices->clear();
    m_devices->addItem(tr("A new one"));
    attempt([this](RemoteDevices& devices) {
        for (const RemoteDevice& device : devices.all())
            m_devices->addItem(toQt(device.name));
    });
    m_devices->setCurrentIndex(std::max(0, m_devices->findText(toQt(m_shown.name))));
    showChosen();
}

void DevicesDialog::showChosen() {
    m_shown = {};
    if (m_devices->currentIndex() > 0)
        attempt([this](RemoteDevices& devices) { m_shown = devices.required(m_devices->currentText().toStdString()); });
    m_name->setText(toQt(m_shown.name));
    m_host->setText(toQt(m_shown.sshHost));
    m_program->setText(toQt(m_shown.program));
    m_command->setText(m_shown.command.empty() ? QString() : toQt(m_shown.describe()));
    m_remove->setEnabled(!m_shown.name.empty());
}

bool DevicesDialog::save() {
    const bool isSaved = attempt([this](RemoteDevices& devices) {
        const RemoteDevice device{textIn(m_name), textIn(m_host), textIn(m_program), splitCommand(textIn(m_command)),
                                  m_shown.waitSeconds};
        const RemoteDevice* namesake = devices.find(device.name);
        const bool isRenamed = namesake == nullptr && devices.find(m_shown.name) != nullptr;
        if (namesake != nullptr && namesake->name != m_shown.name)
            throw badInput("There is a device named {} already.", namesake->name);
        devices.put(device);
        if (isRenamed)
            devices.remove(m_shown.name);
        m_shown = device;
    });
    if (isSaved)
        list();
    return isSaved;
}

} // namespace kp::ui
