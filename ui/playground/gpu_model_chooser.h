#pragma once

class QComboBox;
class QString;

namespace kp::ui {

class SettingsStore;

/// Shows and sets which GPU the simulator stands for: a model, or a measured profile.
QComboBox* makeGpuModelChooser(const QString& name, SettingsStore& settings);

} // namespace kp::ui
