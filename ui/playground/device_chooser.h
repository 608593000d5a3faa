#pragma once

class QAction;
class QComboBox;

namespace kp::ui {

class Machine;

/// The machine's devices and the remote ones. Its last entry triggers `manageRemotes`.
QComboBox* makeDeviceChooser(Machine& machine, QAction* manageRemotes);

} // namespace kp::ui
