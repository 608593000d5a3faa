#pragma once

#include "ui/editor/language/includes.h"
#include "ui/kit/picker/name.h"

#include <QStringList>

#include <map>

namespace kp::ui {

/// What one file declares outside its functions.
struct FileNames {
    QString file;
    std::vector<Name> names;                      ///< In the order of the text, and then the values of its enums.
    std::map<QString, std::vector<Name>> members; ///< By the name of their struct.
    std::vector<Include> includes;
    QStringList groupScopes; ///< Its aliases of cooperative_groups; an empty one for `using namespace`.

    /// The function whose definition holds this line, or null.
    const Name* functionAt(int line) const;
};

/// Accepts any text, and takes linear time: too long for the window's thread where the file is large.
FileNames namesIn(std::string_view source, const QString& file);

} // namespace kp::ui
