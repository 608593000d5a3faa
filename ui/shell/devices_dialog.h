#pragma once

#include "core/remote/remote_devices.h"

#include <QDialog>

class QComboBox;
class QLineEdit;

namespace kp::ui {

class Label;

/// Adds, changes and removes remote devices. It is accepted when the user wants to connect to one.
class DevicesDialog : public QDialog {
    Q_OBJECT

public:
    DevicesDialog(fs::path file, QWidget* parent);

    std::string chosenName() const;

private:
    void list();
    void showChosen();
    bool save();
    bool attempt(const std::function<void(RemoteDevices&)>& action);

    fs::path m_file;
    RemoteDevice m_shown; ///< Without a name for a new one.
    QComboBox* m_devices;
    QLineEdit* m_name;
    QLineEdit* m_host;
    QLineEdit* m_program;
    QLineEdit* m_command;
    QPushButton* m_remove;
    Label* m_problem;
};

} // namespace kp::ui
