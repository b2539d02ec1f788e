module example.com/rowchute-ltsv

go 1.26.0
