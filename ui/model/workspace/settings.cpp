#include "ui/model/workspace/settings.h"

#include "core/base/error.h"
#include "core/base/log.h"
#include "ui/kit/qt_text.h"
#include "ui/model/workspace/json_file.h"

#include <QJsonArray>

namespace kp::ui {
namespace {

/// A name that this version does not know is ignored.
std::vector<Target> targetsFrom(const QJsonArray& names) {
    std::vector<Target> targets;
    for (const auto& name : names) {
        try {
            targets.push_back(Target::parse(name.toString().toStdString()));
        } catch (const Error& failure) {
            log::warning("{}", failure.what());
        }
    }
    return targets;
}

Settings fromJson(const QJsonObject& root) {
    Settings settings;
    settings.theme = enumNamed<ThemeChoice>(root["theme"].toString().toStdString()).value_or(settings.theme);
    settings.zoom = root["zoom"].toInt();
    settings.live = enumNamed<LiveChoice>(root["live"].toString().toStdString()).value_or(settings.live);
    settings.showsAssembly = root["shows_assembly"].toBool(settings.showsAssembly);
    settings.device = root["device"].toString(toQt(settings.device)).toStdString();
    for (const auto& file : root["recent_files"].toArray())
        settings.recentFiles.push_back(toPath(file.toString()));
    const QJsonObject allowed = root["allowed_options"].toObject();
    for (const QString& project : allowed.keys()) {
        for (const auto& option : allowed[project].toArray())
            settings.allowedOptions[toPath(project)].push_back(option.toString().toStdString());
    }
    for (const auto& folder : root["trusted_folders"].toArray())
        settings.trustedFolders.insert(toPath(folder.toString()));
    settings.gpuModel = root["gpu_model"].toString().toStdString();
    const QJsonObject layout = root["layout"].toObject();
    for (const QString& name : layout.keys())
        settings.layout[name.toStdString()] = QByteArray::fromBase64(layout[name].toString().toLatin1());
    for (const auto& each : root["cache_folders"].toArray()) {
        const QJsonObject added = each.toObject();
        if (const fs::path folder = toPath(added["folder"].toString()); folder.is_absolute())
            settings.cacheFolders.push_back({folder, enumNamed<Tool>(added["tool"].toString().toStdString())});
    }
    settings.comparedTargets = targetsFrom(root["compared_targets"].toArray());
    return settings;
}

QJsonObject toJson(const Settings& settings) {
    QJsonArray recent;
    for (const fs::path& file : settings.recentFiles)
        recent.append(pathText(file));
    QJsonObject allowed;
    for (const auto& [project, options] : settings.allowedOptions) {
        QJsonArray list;
        for (const std::string& option : options)
            list.append(toQt(option));
        allowed[pathText(project)] = list;
    }
    QJsonArray trusted;
    for (const fs::path& folder : settings.trustedFolders)
        trusted.append(pathText(folder));
    QJsonObject layout;
    for (const auto& [name, state] : settings.layout)
        layout[toQt(name)] = QString::fromLatin1(state.toBase64());
    QJsonArray cacheFolders;
    for (const CacheRoot& root : settings.cacheFolders) {
        cacheFolders.append(QJsonObject{{"folder", pathText(root.folder)},
                                        {"tool", root.tool ? QJsonValue(toQt(nameOf(*root.tool))) : QJsonValue()}});
    }
    QJsonArray targets;
    for (const Target& target : settings.comparedTargets)
        targets.append(toQt(target.name()));
    return {{"format", SettingsStore::formatVersion},
            {"theme", toQt(nameOf(settings.theme))},
            {"zoom", settings.zoom},
            {"live", toQt(nameOf(settings.live))},
            {"shows_assembly", settings.showsAssembly},
            {"device", toQt(settings.device)},
            {"recent_files", recent},
            {"allowed_options", allowed},
            {"trusted_folders", trusted},
            {"gpu_model", toQt(settings.gpuModel)},
            {"layout", layout},
            {"cache_folders", cacheFolders},
            {"compared_targets", targets}};
}

} // namespace

SettingsStore::SettingsStore(fs::path file) : m_file(std::move(file)) {
    read();
}

void SettingsStore::update(const std::function<void(Settings&)>& change) {
    if (!m_isFileBehind)
        read();
    const Settings before = m_values;
    change(m_values);
    if (m_values != before && !m_isOfLaterFormat) {
        try {
            writeJsonFile(m_file, toJson(m_values));
            m_isFileBehind = false;
        } catch (const Error& failure) {
            m_isFileBehind = true;
            log::warning("The settings were not saved. {}", failure.what());
        }
    }
    Q_EMIT changed();
}

void SettingsStore::addRecentFile(const fs::path& file) {
    constexpr std::size_t mostRecentFiles = 10;
    update([&](Settings& settings) {
        std::vector<fs::path>& recent = settings.recentFiles;
        std::erase(recent, file);
        recent.insert(recent.begin(), file);
        recent.resize(std::min(recent.size(), mostRecentFiles));
    });
}

void SettingsStore::read() {
    const QJsonObject root = readJsonFile(m_file);
    const int format = root["format"].toInt();
    m_isOfLaterFormat = format > formatVersion;
    if (format == formatVersion)
        m_values = fromJson(root);
}

} // namespace kp::ui
