#include "ui/model/workspace/json_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/log.h"

#include <QJsonDocument>

namespace kp::ui {

QJsonObject readJsonFile(const fs::path& file) {
    try {
        const std::string text = readFileIfPresent(file, limits::includedBytes).value_or("");
        return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
    } catch (const Error& failure) {
        log::warning("{}", failure.what());
        return {};
    }
}

void writeJsonFile(const fs::path& file, const QJsonObject& root) {
    std::error_code ignored; // The write then fails, and says why.
    fs::create_directories(file.parent_path(), ignored);
    writeFileAtomically(file, asBytes(QJsonDocument(root).toJson().toStdString()));
}

} // namespace kp::ui
