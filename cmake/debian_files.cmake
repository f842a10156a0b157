# CPack runs this on the installed tree, to add what Debian expects of a package.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(documents ${root}/usr/share/doc/tourd)

configure_file(${CPACK_TOUR_SOURCE}/systemd/tourd.env ${root}/etc/default/tourd COPYONLY)
configure_file(${CPACK_TOUR_SOURCE}/deploy/debian/lintian-overrides
               ${root}/usr/share/lintian/overrides/tourd COPYONLY)

execute_process(COMMAND date --rfc-email OUTPUT_VARIABLE date COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${documents}/changelog
     "tourd (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${date}")

file(GLOB_RECURSE man_pages ${root}/usr/share/man/*)
execute_process(COMMAND gzip --best --no-name ${documents}/changelog ${man_pages}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
