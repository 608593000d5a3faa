#include "ui/model/workspace/snapshot.h"

#include "ui/kit/qt_text.h"
#include "ui/model/workspace/json_file.h"

#include <QJsonArray>

namespace kp::ui {

void writeSnapshot(const Snapshot& snapshot, const fs::path& file) {
    QJsonArray documents;
    for (const UnsavedDocument& each : snapshot.documents) {
        documents.append(QJsonObject{{"path", pathText(each.path)},
                                     {"text", toQt(each.text.text)},
                                     {"encoding", toQt(nameOf(each.text.format.encoding))},
                                     {"ends_lines_with_cr", each.text.format.endsLinesWithCr},
                                     {"base_sha256", toQt(each.baseHash)}});
    }
    QJsonArray trusted;
    for (const std::string& option : snapshot.trustedOptions)
        trusted.append(toQt(option));
    writeJsonFile(file, {{"format", snapshotFormatVersion},
                         {"main_file", pathText(snapshot.mainFile)},
                         {"project", toQt(snapshot.project)},
                         {"settings_modified", snapshot.areSettingsModified},
                         {"trusted_options", trusted},
                         {"documents", documents}});
}

std::optional<Snapshot> readSnapshot(const fs::path& file) {
    const QJsonObject root = readJsonFile(file);
    if (root["format"].toInt() != snapshotFormatVersion)
        return std::nullopt;
    const auto textOf = [](const QJsonValue& value) { return value.toString().toStdString(); };
    Snapshot snapshot{textOf(root["main_file"]), textOf(root["project"]), root["settings_modified"].toBool()};
    for (const auto& option : root["trusted_options"].toArray())
        snapshot.trustedOptions.push_back(textOf(option));
    for (const auto& value : root["documents"].toArray()) {
        const QJsonObject each = value.toObject();
        const TextFormat format{enumNamed<Encoding>(textOf(each["encoding"])).value_or(Encoding::Utf8),
                                each["ends_lines_with_cr"].toBool()};
        snapshot.documents.push_back(
            {textOf(each["path"]), {textOf(each["text"]), format}, textOf(each["base_sha256"])});
    }
    return snapshot;
}

} // namespace kp::ui
