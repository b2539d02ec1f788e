-- Removes rowchute's functions. Printed by `rowchute sql --uninstall`.
-- External tables that use them stop working until they are installed again.

DROP LIBRARY IF EXISTS rowchute CASCADE;
