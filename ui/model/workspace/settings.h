#pragma once

#include "core/base/files.h"
#include "core/cache/item.h"
#include "core/types/target.h"
#include "ui/kit/theme/theme.h"

#include <QByteArray>

#include <map>
#include <set>

namespace kp::ui {

/// What follows an edit by itself.
enum class LiveChoice { Off, Compile, Run };

constexpr auto enumNames(LiveChoice /*tag*/) {
    using enum LiveChoice;
    return EnumNames<LiveChoice, 3>{{{Off, "off"}, {Compile, "compile"}, {Run, "run"}}};
}

/// What the window remembers between runs. docs/internals/formats.md describes the file.
struct Settings {
    ThemeChoice theme = ThemeChoice::System;
    int zoom = 0;
    LiveChoice live = LiveChoice::Compile;
    bool showsAssembly = true;
    std::string device = "auto";       ///< As for chooseDevice().
    std::vector<fs::path> recentFiles; ///< The latest comes first.
    /// By project file: the compiler options that the user typed or agreed to.
    std::map<fs::path, std::vector<std::string>> allowedOptions;
    std::set<fs::path> trustedFolders;        ///< Programs directly in these run with the user's rights.
    std::string gpuModel;                     ///< What the simulator stands for, as gpuToPredict() takes it.
    std::map<std::string, QByteArray> layout; ///< Qt's own records of the window's and the splitters' geometry.
    std::vector<CacheRoot> cacheFolders;      ///< Those that the user added to the Cache mode.
    std::vector<Target> comparedTargets;      ///< Those of the Compare tab; without any, its own choice.

    bool operator==(const Settings&) const = default;
};

class SettingsStore : public QObject {
    Q_OBJECT

public:
    static constexpr int formatVersion = 1;

    /// A missing or unreadable file gives the defaults. One of a later format is never overwritten.
    explicit SettingsStore(fs::path file);

    const Settings& values() const { return m_values; }

    /// Applies `change` to what the file holds now, so that two windows do not undo each other's changes.
    void update(const std::function<void(Settings&)>& change);
    void addRecentFile(const fs::path& file);

Q_SIGNALS:
    void changed();

private:
    void read();

    fs::path m_file;
    Settings m_values;
    bool m_isOfLaterFormat = false;
    bool m_isFileBehind = false;
};

} // namespace kp::ui
