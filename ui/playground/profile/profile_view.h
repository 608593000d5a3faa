#pragma once

#include "core/device/profile.h"
#include "ui/kit/line_heat.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/widgets/controls.h"

#include <QWidget>

namespace kp::ui {

class AccessPanel;
class Placeholder;
class ProfileTable;

/// A profile's lines, beside a picture of the selected one's access.
class ProfileView : public QWidget {
    Q_OBJECT

public:
    struct Origin {
        std::filesystem::path source;
        std::filesystem::path folder; ///< Where Save suggests putting a picture.
        Dim3 block;
    };

    ProfileView();

    void showProfile(const Profile& profile, const SourceLines& lines, Origin origin);
    /// As in ProfileTable.
    void setScope(const QString& caveat, const QString& subject);
    /// In the place of a profile. `failure` is empty where none was asked for.
    void showNote(const QString& failure, const Choice& offer);

    bool hasProfile() const { return m_hasProfile; }
    const SourcePlace& selectedLine() const { return m_selectedLine; }
    void select(const SourcePlace& place);
    void shrinkPicture();

Q_SIGNALS:
    /// Not for the line that a new profile starts with.
    void lineSelected(const kp::ui::SourcePlace& place);
    /// The user wants to go on in the editor.
    void placeChosen(const kp::ui::SourcePlace& place);
    void enlargedChanged(bool isEnlarged);

private:
    void showLine(const LineProfile& line, const QString& source);

    ProfileTable* m_table;
    AccessPanel* m_access;
    Placeholder* m_placeholder;
    Origin m_origin;
    SourcePlace m_selectedLine;
    bool m_hasProfile = false;
    bool m_isStarting = false;
};

/// The profile as the editor's margin shows it.
std::vector<LineHeat> heatOf(const Profile& profile, const SourceLines& lines);

} // namespace kp::ui
