#pragma once

#include "core/base/files.h"

#include <QJsonObject>

namespace kp::ui {

/// Empty when the file is missing, unreadable or not a JSON object.
QJsonObject readJsonFile(const fs::path& file);

/// Atomically, making its folder if need be. Throws Error.
void writeJsonFile(const fs::path& file, const QJsonObject& root);

} // namespace kp::ui
