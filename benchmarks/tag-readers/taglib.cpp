// Reads the tags and duration of each file named on standard input, with TagLib's fastest setting.
#include <iostream>
#include <string>

#include <taglib/fileref.h>
#include <taglib/tpropertymap.h>

int main() {
    std::ios::sync_with_stdio(false);
    long songs = 0, values = 0, milliseconds = 0;
    for (std::string path; std::getline(std::cin, path);) {
        const TagLib::FileRef song(path.c_str(), true, TagLib::AudioProperties::Fast);
        if (song.isNull() || !song.audioProperties()) continue;
        songs += 1;
        milliseconds += song.audioProperties()->lengthInMilliseconds();
        for (const auto &property : song.file()->properties())
            for (const auto &value : property.second) values += !value.to8Bit(true).empty();
    }
    std::cout << songs << " songs, " << values << " values, " << milliseconds / 1000 << " s of audio\n";
}
