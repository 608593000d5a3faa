#pragma once

#include "core/compile/source_report.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/widgets/banner.h"

class QBoxLayout;
class QComboBox;

namespace kp::ui {

class Label;
class Link;
class OpenFieldEditor;
class Session;
class Workspace;

/// The macros and template arguments that the source needs and does not give. A compile stops naming one once it is
/// filled, but its rows stay, so that other values can be tried. It is hidden while there are none.
class OpenFieldsPanel : public Callout {
    Q_OBJECT

public:
    OpenFieldsPanel(Workspace& workspace, const Session& session);

    /// How many macros and templates are not filled yet.
    int gapCount() const;
    void focusGap();

Q_SIGNALS:
    void filled();
    void gapsChanged();
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    void adoptReport();
    void dropEditors(const std::function<bool(const OpenFieldEditor&)>& isUnwanted);
    void arrange();
    void showState();
    const OpenFieldEditor* chosenTemplate() const;

    Workspace& m_workspace;
    const Session& m_session;
    Label* m_title;
    Link* m_fold;
    QWidget* m_body;
    Label* m_advice;
    QBoxLayout* m_macros;
    QComboBox* m_chooser;
    QWidget* m_chooserRow;
    QBoxLayout* m_templates;
    Link* m_place;
    std::vector<OpenFieldEditor*> m_editors;
    std::vector<OpenField> m_reported; ///< By the last compile, with the places that they have now.
    SourcePlace m_shownPlace;
};

} // namespace kp::ui
